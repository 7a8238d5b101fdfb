// Faults of the code that do not stop the run. `describe` shows them.
import { log } from "./host.js";

const maxLength = 500;

const warnings = new Map<unknown, string>();

/** Cuts a text to what the host keeps in a workflow's row. */
export const shorten = (text: string): string => (text.length > maxLength ? `${text.slice(0, maxLength).toWellFormed()}…` : text);

/** Logs a warning, and shows it until it is withdrawn. There is one for each subject. */
export function warn(subject: unknown, text: string, stack: string): void {
  if (warnings.has(subject)) return;
  log(`warning: ${text}\n${stack}`);
  const place = /[^\s(]+:\d+/.exec(stack);
  warnings.set(subject, shorten(text) + (place ? ` (${place[0]})` : ""));
}

export const withdrawWarning = (subject: unknown): boolean => warnings.delete(subject);

export function firstWarnings(limit: number): string[] {
  const texts = new Set<string>();
  for (const text of warnings.values()) if (texts.add(text).size === limit) break;
  return [...texts];
}
