// The bundle's entry, which build/glue.wat calls.
import "../index.js";
import { answerIfSilent } from "../handlers.js";
import { installGlobals } from "../web/globals.js";
import { reportBacklog } from "./backlog.js";
import { installRaces } from "./claims.js";
import { fromUtf8, read, runJob } from "./glue.js";
import { loop, turn } from "./loop.js";
import { blockOnUnhandledBugs, noteRejection } from "./rejections.js";
import { block, isPaused, warnOfUnreturned } from "./run.js";
import { fireTimer, nextWakeMicros } from "./timers.js";
import { wakeWaiter } from "./waits.js";

const rejectionKind = -1;

function idle(): boolean {
  blockOnUnhandledBugs();
  return (!isPaused() && wakeWaiter()) || fireTimer();
}

function handleEvent(kind: number, step: number, nameLength: number, bodyLength: number): number {
  const bytes = read(nameLength + bodyLength);
  if (nameLength === 0) turn({ kind, step, name: "", body: bytes }, idle);
  else turn({ kind, step, name: fromUtf8(bytes.slice(0, nameLength)), body: bytes.slice(nameLength) }, idle);
  if (loop.readOnly) answerIfSilent();
  if (loop.stopped) return 0;
  warnOfUnreturned();
  reportBacklog();
  return nextWakeMicros();
}

function dispatch(kind: number, a: unknown, b: unknown, c: number): number {
  try {
    if (kind !== rejectionKind) return handleEvent(kind, a as number, b as number, c);
    noteRejection(a, b, c !== 0);
    return 0;
  } catch (error) {
    return block(error);
  }
}

/** Evaluates the user's program, and returns the handler of events. */
export function load(program: () => void): typeof dispatch {
  // The SDK's own frames count too.
  (Error as { stackTraceLimit?: number }).stackTraceLimit = 24;
  installGlobals();
  installRaces();
  try {
    program();
    while (runJob());
  } catch (error) {
    block(error);
  }
  return dispatch;
}
