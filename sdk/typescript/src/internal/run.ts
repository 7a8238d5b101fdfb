// The life of the one run that an instance serves.
import { reportBacklog, unreadSignals } from "./backlog.js";
import { abortFailure, failedStep, isFailure, toWire } from "./errors.js";
import { toUtf8 } from "./glue.js";
import { call } from "./host.js";
import { inspect } from "./inspect.js";
import { encode, encodeArguments } from "./json.js";
import { loop } from "./loop.js";
import { cancellation } from "./place.js";
import { warnOfUnhandled } from "./rejections.js";
import { crash, stackOf } from "./stack.js";
import { nextEventMs, startTimer } from "./timers.js";
import { warn, withdrawWarning } from "./warnings.js";

const mustBeReturned = "continueAsNew works only when a workflow's function returns it";

/** The error for a call of continueAsNew whose value the workflow has not returned yet. */
let unreturned: TypeError | undefined;

/** What continueAsNew gives, for the workflow to return. */
export class Continuation {
  readonly #input: unknown;

  constructor(input: unknown) {
    this.#input = input;
    if (continuation || loop.readOnly) return;
    if (unreturned) throw unreturned;
    unreturned = new TypeError(`${mustBeReturned}, and this one was not returned`);
  }

  static inputOf(continuation: Continuation): unknown {
    return continuation.#input;
  }

  toJSON(): never {
    throw new TypeError(mustBeReturned);
  }
}

let firstEvent = 0;
let runningUpdates = 0;
let continuation: Continuation | undefined;
let mayContinue = false;

/** While this holds, what the workflow left behind must not take the next run's signals and messages. */
export const isPaused = (): boolean => continuation !== undefined && runningUpdates === 0;

/** The workflow may yet return it, after cleaning up, so this is no reason to block. */
export function warnOfUnreturned(): void {
  if (unreturned) warn(unreturned, `${mustBeReturned}, and the workflow is waiting instead`, stackOf(unreturned));
}

export const block = (error: unknown): never => crash(error, inspect(error));

/** Runs a workflow's function or an update's handler. A bug in it blocks the run. */
function supervise(work: () => unknown, succeed: (result: unknown) => void, fail: (error: unknown) => void): void {
  new Promise((resolve) => {
    resolve(work());
  })
    .then((result) => {
      if (!loop.readOnly) succeed(result);
    })
    .catch((error: unknown) => {
      if (loop.readOnly) return;
      if (!isFailure(error)) block(error);
      fail(error);
    })
    .catch(block);
}

function end(...command: Parameters<typeof call>): void {
  warnOfUnhandled();
  reportBacklog();
  call(...command);
  loop.stopped = true;
}

function failRun(error: unknown): void {
  end("fail", { ...toWire(error), step: failedStep(error) });
}

export function beginRun(work: () => unknown): void {
  firstEvent = loop.events;
  supervise(work, (result) => {
    if (result instanceof Continuation) beginContinuing(result);
    else if (unreturned) throw unreturned;
    else end("complete", undefined, encode(result));
  }, failRun);
}

function beginContinuing(next: Continuation): void {
  continuation = next;
  withdrawWarning(unreturned);
  unreturned = undefined;
  mayContinue = loop.events !== firstEvent;
  // The host blocks a chain of runs that never waits.
  if (!mayContinue) {
    startTimer(nextEventMs, () => {
      // A function that never waits would miss a cancellation in every run.
      if (cancellation().aborted) failRun(abortFailure(cancellation().reason));
      else mayContinue = true;
      continueIfReady();
    });
  }
  continueIfReady();
}

function continueIfReady(): void {
  if (!continuation || !mayContinue || runningUpdates > 0) return;
  try {
    end("continue_as_new", toUtf8(`{"signals":${unreadSignals()}}`), encodeArguments(Continuation.inputOf(continuation)));
  } catch (error) {
    if (!isFailure(error)) block(error);
    failRun(error);
  }
}

export function beginUpdate(update: number, work: () => unknown): void {
  const finish = (head: object, result?: ArrayBuffer) => {
    call("finish_update", head, result);
    runningUpdates--;
    continueIfReady();
  };
  runningUpdates++;
  supervise(work, (result) => {
    finish({ update }, encode(result));
  }, (error) => {
    finish({ update, error: toWire(error) });
  });
}
