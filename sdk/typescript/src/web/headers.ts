export type HeadersInit = Iterable<readonly [string, string]> | Record<string, string>;

function normalize(value: unknown): string {
  const text = String(value);
  // A regular expression is slow, and few values need it.
  return text.trim() === text ? text : text.replace(/^[\t\n\r ]+|[\t\n\r ]+$/g, "");
}

/** Gives each name and its value in turn. */
export let flatten: (headers: Headers) => string[];

export function unflatten(list: string[]): Headers {
  const headers = new Headers();
  for (let i = 0; i < list.length; i += 2) headers.append(list[i] ?? "", list[i + 1] ?? "");
  return headers;
}

export class Headers implements Iterable<[string, string]> {
  readonly #values = new Map<string, string[]>();

  static {
    flatten = (headers) => {
      const list: string[] = [];
      headers.#values.forEach((values, name) => list.push(name, values.join(", ")));
      return list;
    };
  }

  constructor(init?: HeadersInit) {
    if (init === undefined) return;
    for (const [name, value] of Symbol.iterator in init ? init : Object.entries(init)) this.append(name, value);
  }

  append(name: string, value: string): void {
    const values = this.#values.get(name.toLowerCase());
    if (values) values.push(normalize(value));
    else this.set(name, value);
  }

  set(name: string, value: string): void {
    this.#values.set(name.toLowerCase(), [normalize(value)]);
  }

  get(name: string): string | null {
    return this.#values.get(name.toLowerCase())?.join(", ") ?? null;
  }

  getSetCookie(): string[] {
    return [...(this.#values.get("set-cookie") ?? [])];
  }

  has(name: string): boolean {
    return this.#values.has(name.toLowerCase());
  }

  delete(name: string): void {
    this.#values.delete(name.toLowerCase());
  }

  forEach(fn: (value: string, name: string) => void): void {
    for (const [name, value] of this) fn(value, name);
  }

  *entries(): IterableIterator<[string, string]> {
    for (const name of [...this.#values.keys()].sort()) yield [name, this.get(name) ?? ""];
  }

  [Symbol.iterator](): IterableIterator<[string, string]> {
    return this.entries();
  }
}
