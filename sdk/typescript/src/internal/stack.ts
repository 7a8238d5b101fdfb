// Stack traces, in terms of the user's source.
import { die } from "./glue.js";

/** The JSON of the table that build/positions.mjs makes. */
declare const $positions: () => string;

let table: { files: string[]; lines: [column: number, file: number, line: number][][] } | undefined;

function sourceOf(line: number, column: number): string | undefined {
  table ??= JSON.parse($positions()) as NonNullable<typeof table>;
  const changes = table.lines[line - 1] ?? [];
  const found = changes.findLast(([start]) => start < column) ?? changes[0];
  return found && `${table.files[found[1]] ?? ""}:${found[2]}`;
}

/** Rewrites the frames in any text, and drops those of the SDK and of QuickJS. */
export function translate(text: string): string {
  if (!text.includes("bundle.js:")) return text;
  return text.replace(/^ +at .*\(native\)\n?/gm, "").replace(
    /( +at .*)bundle\.js:(\d+):(\d+)(.*\n?)/g,
    (_frame, before: string, line: string, column: string, after: string) => {
      const source = sourceOf(Number(line), Number(column));
      return source ? before + source + after : "";
    },
  );
}

export const stackOf = (error: unknown): string => (error instanceof Error ? translate(error.stack ?? "").trimEnd() : "");

let lastKnownPlace: Error | undefined;

/** Notes where the user's code was, for the times when the SDK acts for it with none of it on the stack. */
export function notePlace(place: Error): void {
  lastKnownPlace = place;
}

export const whereAmI = (): string => stackOf(new Error()) || stackOf(lastKnownPlace);

/** Stops the guest, which blocks a run. The host knows a panic and its stack by these two headings. */
export function crash(error: unknown, description: string): never {
  return die(`panic: ${description}\nruntime stack:\n${stackOf(error) || stackOf(lastKnownPlace)}\n`);
}
