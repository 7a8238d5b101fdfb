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
  call("set_attributes", undefined, encode(attributes));
}
