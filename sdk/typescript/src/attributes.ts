import { anObject, check } from "./internal/check.js";
import { call } from "./internal/host.js";
import { encode } from "./internal/json.js";
import { requireLiveWorkflow } from "./internal/place.js";

type Scalar = string | number | bigint | boolean | Date;

export type AttributeValue = Scalar | readonly Scalar[];

/**
 * Gives the run search attributes, by which `reprise list` finds it. Null removes one, and others stay as
 * they were. It takes no step, so adding a call breaks no replay.
 */
export function setAttributes(attributes: Readonly<Record<string, AttributeValue | null>>): void {
  requireLiveWorkflow("setAttributes");
  check("the argument of setAttributes", attributes, anObject);
  for (const [name, value] of Object.entries(attributes)) {
    check(`the attribute "${name}"`, value, ["a value, or null to remove it", (given) => given !== undefined]);
  }
  call("set_attributes", undefined, encode(attributes));
}
