// The module's workflows and activities.
import { aFunction, checkNotAsync, type Rules } from "./check.js";
import { messageOf, type WireError } from "./errors.js";
import { call, tell } from "./host.js";
import { decodeArguments, encode } from "./json.js";
import { Kind, onEvent } from "./loop.js";
import { requireName, requirePlace } from "./place.js";

export interface InputOptions<In> {
  /** Checks an input from outside, and returns it in the form that the code takes. It throws for one that does not fit. */
  parse?: (input: unknown) => In;
}

export const inputRules: Rules<InputOptions<unknown>> = { parse: aFunction };

/** Schema libraries list `issues`, each with a path, and some leave that out of the message. */
function fieldOf(error: unknown): string {
  const path = (error as { issues?: ({ path?: unknown } | null)[] } | null)?.issues?.[0]?.path;
  if (!Array.isArray(path) || path.length === 0) return "";
  return `the field "${path.map((step: { key?: unknown } | null) => String(step?.key ?? (step as unknown))).join(".")}": `;
}

/** Returns the input, or the error with which to refuse it. */
export function parseInput<In>(what: string, args: ArrayBuffer, { parse }: InputOptions<In>): { input: In } | WireError {
  let input;
  try {
    input = decodeArguments(args);
    if (parse) input = parse(input);
  } catch (error) {
    return { type: "invalid_input", message: `the input does not fit ${what}: ${fieldOf(error)}${messageOf(error)}` };
  }
  checkNotAsync(`the option parse of ${what}`, input);
  return { input: input as In };
}

export function unknownName(kind: string, name: string, known: Map<string, unknown>): WireError {
  return { type: "unknown_name", message: `there is no ${kind} "${name}", only ${JSON.stringify([...known.keys()].sort())}` };
}

type Begin = (args: ArrayBuffer) => void;

const registered = { workflow: new Map<string, Begin>(), activity: new Map<string, Begin>() };

export function register(kind: keyof typeof registered, name: string, begin: Begin): void {
  requirePlace(`${kind}()`, "while the module loads");
  requireName(kind, name);
  if (registered[kind].has(name)) throw new TypeError(`the ${kind} "${name}" is registered twice`);
  registered[kind].set(name, begin);
}

onEvent(Kind.describe, () => {
  call("complete", undefined, encode({ workflows: [...registered.workflow.keys()], activities: [...registered.activity.keys()] }));
});

for (const [event, kind] of [[Kind.start, "workflow"], [Kind.attempt, "activity"]] as const) {
  onEvent(event, ({ name, body }) => {
    const begin = registered[kind].get(name);
    if (begin) begin(body);
    else tell("refuse", unknownName(kind, name, registered[kind]));
  });
}
