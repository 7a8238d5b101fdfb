import { remoteWorkflow, type Workflow } from "./child.js";
import { aFunction, check, checkNoMore, checkOptions } from "./internal/check.js";
import { call } from "./internal/host.js";
import { decode } from "./internal/json.js";
import { enter, requirePlace } from "./internal/place.js";
import { inputRules, parseInput, register, type InputOptions } from "./internal/registry.js";
import { beginRun, Continuation } from "./internal/run.js";
import { notePlace } from "./internal/stack.js";
import type { AbortSignal } from "./web/abort.js";

/**
 * Makes fn the workflow of a type. Call it while the module loads. The run ends when fn does: a Failure
 * fails it, and any other error blocks it. `signal` aborts when the run is cancelled. A start whose
 * input `parse` throws for is refused.
 */
export function workflow<In = void, Out = void>(
  type: string,
  fn: (input: In, run: { readonly signal: AbortSignal }) => Out | Promise<Out>,
  options: InputOptions<In> = {},
): Workflow<In, Exclude<Out, Continuation>> {
  check("the second argument of workflow", fn, aFunction);
  checkOptions("workflow", options, inputRules);
  const declaration = new Error();
  register("workflow", type, (args) => {
    notePlace(declaration);
    const parsed = parseInput(`the workflow "${type}"`, args, options);
    if ("input" in parsed) beginRun(() => fn(parsed.input, { signal: enter("in a workflow") }));
    else call("refuse", parsed);
  });
  return remoteWorkflow(type);
}

/**
 * Gives a value for the workflow to return. The run then ends, and a new one starts with this input, an
 * empty history and the signals that are unread. Updates that are running finish first, and the input is
 * encoded after that. A workflow that does not return the value is blocked when it ends, or calls this again.
 */
export function continueAsNew(input?: unknown, ...surplus: []): Continuation {
  requirePlace("continueAsNew", "in a workflow");
  checkNoMore("continueAsNew", surplus);
  return new Continuation(input);
}

export interface Info {
  readonly namespace: string;
  readonly workflowId: string;
  readonly runId: string;
  readonly workflowType: string;
  readonly historyEvents: number;
  /** It is time to continue as new. */
  readonly historyNearLimit: boolean;
}

interface WireInfo {
  namespace: string;
  workflow_id: string;
  run_id: string;
  workflow_type: string;
  history_events: number;
  history_near_limit: boolean;
}

/** Describes the run as it stands. */
export function info(): Info {
  requirePlace("info", "in a workflow");
  const wire = decode(call("info")) as WireInfo;
  return {
    namespace: wire.namespace,
    workflowId: wire.workflow_id,
    runId: wire.run_id,
    workflowType: wire.workflow_type,
    historyEvents: wire.history_events,
    historyNearLimit: wire.history_near_limit,
  };
}
