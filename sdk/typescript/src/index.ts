// Durable workflows in TypeScript. What this file exports is the package's whole API.
import type {} from "./web/globals.js";

export { activity, remoteActivity, type Activity, type ActivityOptions } from "./activity.js";
export type { Attempt } from "./attempt.js";
export { setAttributes, type AttributeValue } from "./attributes.js";
export { patched, sideEffect } from "./changes.js";
export { remoteWorkflow, type Child, type ChildOptions, type Workflow } from "./child.js";
export { Failure, type FailureOptions } from "./failure.js";
export { onQuery, onUpdate, type UpdateOptions } from "./handlers.js";
export { inbox, type Inbox } from "./inbox.js";
export type { InputOptions } from "./internal/registry.js";
export type { Continuation } from "./internal/run.js";
export type { WaitOptions } from "./internal/waits.js";
export type { Message } from "./message.js";
export { outbox, type Outbox, type SendOptions } from "./outbox.js";
export { sendSignal, signals, type Signals } from "./signals.js";
export { condition, sleep } from "./waiting.js";
export { continueAsNew, info, workflow, type Info } from "./workflow.js";
