import { aName, aTimeout, checkNoMore, checkOptions, oneOf, type Rules } from "./internal/check.js";
import { decode, encodeArguments } from "./internal/json.js";
import { requireLiveWorkflow, requireName } from "./internal/place.js";
import { Step } from "./internal/steps.js";
import { wholeMs } from "./internal/timers.js";
import { throwIfCancelled, wait, waitRules, type WaitOptions } from "./internal/waits.js";

export interface ChildOptions extends WaitOptions {
  /** By default it is made from the run and the step. */
  workflowId?: string;
  /** What to do if the ID has a run. The default is "fail". */
  ifIdTaken?: "fail" | "reuse-closed" | "reuse-failed" | "terminate-existing";
  /** What becomes of the child if it is open when this run closes. The default is "abandon". */
  onParentClose?: "abandon" | "request-cancel" | "terminate";
  runTimeoutMs?: number;
  /** The task queue of a child that a worker runs. */
  queue?: string;
}

/** A type of workflow, which another can run as its child. */
export interface Workflow<In, Out> {
  readonly name: string;
  /** Waits for the child's result. A cancellation cancels the child, and still waits for its outcome. */
  run(input: In, options?: ChildOptions): Promise<Out>;
  /** Waits only for the child's start. A cancellation before that cancels the child, and a later one does not. */
  start(input: In, options?: ChildOptions): Promise<Child<Out>>;
}

/** A child that has started. */
export interface Child<Out> {
  readonly workflowId: string;
  /** The child's first run. */
  readonly runId: string;
  /** Waits as Workflow.run does. It may be called more than once. */
  result(options?: WaitOptions): Promise<Out>;
  /** Cancels the child, and does not wait. */
  cancel(): void;
}

const rules: Rules<ChildOptions> = {
  ...waitRules,
  workflowId: aName,
  ifIdTaken: oneOf("fail", "reuse-closed", "reuse-failed", "terminate-existing"),
  onParentClose: oneOf("abandon", "request-cancel", "terminate"),
  runTimeoutMs: aTimeout,
  queue: aName,
};

function schedule(type: string, input: unknown, options: ChildOptions): Step {
  requireLiveWorkflow(`the child "${type}"`);
  checkOptions(`the child "${type}"`, options, rules);
  throwIfCancelled(options);
  return new Step("child", {
    workflow_type: type,
    workflow_id: options.workflowId,
    queue: options.queue,
    duplicate_policy: options.ifIdTaken,
    parent_close_policy: options.onParentClose?.replace("-", "_"),
    run_timeout_ms: wholeMs(options.runTimeoutMs),
  }, encodeArguments(input));
}

function started<Out>(step: Step, what: string, options: WaitOptions): Promise<Child<Out>> {
  return wait(`the start of ${what}`, options, ({ resolve, reject }) => {
    step.onStart = (body) => {
      // A redrive may start the child again, under the same step.
      step.onStart = undefined;
      const ids = decode(body) as { workflow_id: string; run_id: string };
      resolve({
        workflowId: ids.workflow_id,
        runId: ids.run_id,
        async result(resultOptions = {}) {
          checkOptions("result", resultOptions, waitRules);
          return await step.result<Out>(what, resultOptions);
        },
        cancel: () => {
          step.stop();
        },
      });
    };
    step.watch((outcome) => {
      if (step.onStart) reject(outcome);
    });
    return (why) => {
      step.stop();
      reject(why);
    };
  });
}

/** Refers to a workflow of another module, or of a worker. */
export function remoteWorkflow<In = unknown, Out = unknown>(type: string, ...surplus: []): Workflow<In, Out> {
  checkNoMore("remoteWorkflow", surplus);
  requireName("workflow", type);
  const what = `the child "${type}"`;
  return {
    name: type,
    run: async (input, options = {}) => await schedule(type, input, options).result(what, options),
    start: async (input, options = {}) => await started(schedule(type, input, options), what, options),
  };
}
