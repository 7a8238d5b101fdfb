// The part of the URL Standard that decides what a request for an HTTP URL sends.

export interface Address {
  /** The scheme, the host and the port. */
  readonly origin: string;
  readonly path: string;
  /** With its question mark, or empty. */
  readonly query: string;
}

// The standard lets ^, | and a lone % stay in a path. The host would refuse the last, and for the others decode a %2F beside them.
const unsafeInPath = /[^!-~]+|["<>`{}^|]|%(?![\da-f]{2})/gi;
const unsafeInQuery = /[^!-~]+|["<>']/g;

const escape = (text: string) => (text === "'" ? "%27" : encodeURIComponent(text));

function withoutDots(path: string): string {
  const kept: string[] = [];
  const segments = path.split("/").slice(1);
  for (const [index, segment] of segments.entries()) {
    const dots = segment.replace(/%2e/gi, ".");
    if (dots === "..") kept.pop();
    if (dots !== "." && dots !== "..") kept.push(segment);
    else if (index === segments.length - 1) kept.push("");
  }
  return `/${kept.join("/")}`;
}

/** Reads a URL, which may be relative if there is a base. */
export function resolveUrl(url: string, base?: Address): Address {
  const text = url.toWellFormed().replace(/^[^!-\uffff]+|[^!-\uffff]+$|[\t\n\r]/g, "");
  const [, start = "", query = ""] = /^([^?#]*)([^#]*)/.exec(text) ?? [];
  const [, scheme, host, path = ""] = /^([a-z][a-z\d+.-]*:)?(?:\/{2,}([^/]*))?([^]*)/i.exec(start.replaceAll("\\", "/")) ?? [];
  const address = (origin: string, wholePath: string): Address => ({
    origin,
    path: withoutDots(wholePath).replace(unsafeInPath, escape),
    query: query.replace(unsafeInQuery, escape),
  });
  const protocol = scheme ?? base?.origin.slice(0, base.origin.indexOf("/"));
  if (host?.includes("@")) throw new TypeError("a URL may not have a user or a password: send an Authorization header");
  if (protocol && host) return address(`${protocol}//${host}`.toLowerCase().replace(/^(http:.*):80$|^(https:.*):443$/, "$1$2"), path);
  if (!base || scheme || host === "") throw new TypeError(`"${url}" is not a URL with a scheme and a host`);
  if (path === "") return query === "" ? base : address(base.origin, base.path);
  return address(base.origin, path.startsWith("/") ? path : base.path.replace(/[^/]*$/, "") + path);
}
