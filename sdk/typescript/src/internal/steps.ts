// Work that the host does, and whose outcome comes as a later event.
import { Failure } from "../failure.js";
import { decodeFailure } from "./errors.js";
import type { Command } from "./glue.js";
import { call, tell } from "./host.js";
import { decode } from "./json.js";
import { Kind, loop, onEvent } from "./loop.js";
import { wait, type WaitOptions } from "./waits.js";

type Outcome = ArrayBuffer | Failure;

const open = new Map<number, Step>();

onEvent(Kind.stepDone, ({ step, body }) => open.get(step)?.settle(body));
onEvent(Kind.stepFailed, ({ step, body }) => open.get(step)?.settle(decodeFailure(body, step)));
onEvent(Kind.childStarted, ({ step, body }) => open.get(step)?.onStart?.(body));

export class Step {
  readonly id: number;
  onStart: ((body: ArrayBuffer) => void) | undefined;
  #outcome: Outcome | undefined;
  #watchers: ((outcome: Outcome) => void)[] = [];
  #stopping = false;

  constructor(name: Command, head: object, body?: ArrayBuffer) {
    this.id = decode(call(name, head, body)) as number;
    open.set(this.id, this);
  }

  settle(outcome: Outcome): void {
    if (this.#outcome) return;
    open.delete(this.id);
    this.#outcome = outcome;
    for (const watcher of this.#watchers.splice(0)) watcher(outcome);
  }

  watch(watcher: (outcome: Outcome) => void): void {
    if (this.#outcome) watcher(this.#outcome);
    else this.#watchers.push(watcher);
  }

  /** Asks the host, once, to cancel a workflow's step. */
  stop(): void {
    if (this.#outcome || this.#stopping || loop.readOnly) return;
    this.#stopping = true;
    tell("cancel_step", { step: this.id });
  }

  /** Waits for a workflow's step. A cancellation asks it to stop, and still waits for the real outcome. */
  result<T>(what: string, options: WaitOptions): Promise<T> {
    return wait(what, options, ({ resolve, reject }) => {
      let timedOut = false;
      this.watch((outcome) => {
        if (outcome instanceof ArrayBuffer) resolve(decode(outcome) as T);
        // The host does not know why the step was stopped, and a run that timed out must not look cancelled.
        else if (timedOut && outcome.type === "cancelled") reject(new Failure(`${what} timed out`, { type: "timeout", cause: outcome }));
        else reject(outcome);
      });
      return (why) => {
        timedOut = why.type === "timeout";
        this.stop();
      };
    });
  }
}
