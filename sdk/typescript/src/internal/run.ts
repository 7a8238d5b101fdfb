// The life of the one run that an instance serves.
import { unreadSignals } from "./backlog.js";
import { abortFailure, failedStep, isFailure, toWire } from "./errors.js";
import { toUtf8 } from "./glue.js";
import { call } from "./host.js";
import { inspect } from "./inspect.js";
import { encode, encodeArguments } from "./json.js";
import { loop } from "./loop.js";
import { cancellation } from "./place.js";
import { crash } from "./stack.js";
import { nextEventMs, startTimer } from "./timers.js";

/** What continueAsNew gives, for the workflow to return. */
export class Continuation {
  readonly #input: unknown;

  constructor(input: unknown) {
    this.#input = input;
  }

  static inputOf(continuation: Continuation): unknown {
    return continuation.#input;
  }

  toJSON(): never {
    throw new TypeError("continueAsNew works only when a workflow's function returns it");
  }
}

let firstEvent = 0;
let runningUpdates = 0;
let continuation: Continuation | undefined;
let mayContinue = false;

/** While this holds, what the workflow left behind must not take the next run's signals and messages. */
export const isPaused = (): boolean => continuation !== undefined && runningUpdates === 0;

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
    else end("complete", undefined, encode(result));
  }, failRun);
}

function beginContinuing(next: Continuation): void {
  continuation = next;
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
