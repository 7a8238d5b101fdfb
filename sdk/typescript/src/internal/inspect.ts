const maxDepth = 4;

/** Describes any value on one line, for a log. */
export function inspect(value: unknown, depth = 0): string {
  if (typeof value === "string") return depth === 0 ? value : JSON.stringify(value);
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "function") return `[Function ${value.name}]`;
  if (typeof value !== "object" || value === null) return String(value);
  if (value instanceof Error) return `${value.name}: ${value.message}`;
  if (value instanceof Date) return Number.isNaN(value.getTime()) ? "Invalid Date" : value.toISOString();
  if (value instanceof RegExp) return String(value);
  if (depth === maxDepth) return "…";
  const inner = (item: unknown) => inspect(item, depth + 1);
  if (Array.isArray(value) || value instanceof Set || value instanceof Map || value instanceof Uint8Array) {
    return `[${Array.from(value as Iterable<unknown>, inner).join(", ")}]`;
  }
  return `{${Object.entries(value).map(([key, item]) => `${key}: ${inner(item)}`).join(", ")}}`;
}
