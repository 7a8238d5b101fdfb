// QuickJS has the locale methods, but no locales: it ignores the arguments and gives answers of its own.

function refuse(name: string, instead: string): never {
  throw new TypeError(`${name} needs Intl, which a module does not have: use ${instead}`);
}

/** The toLocaleString of an array calls that of its items, and so needs nothing here. */
export function refuseLocales(): void {
  for (const name of ["toLocaleString", "toLocaleDateString", "toLocaleTimeString"] as const) {
    Date.prototype[name] = () => refuse(name, "toISOString");
  }
  Number.prototype.toLocaleString = BigInt.prototype.toLocaleString = () => refuse("toLocaleString", "toString or toFixed");
  String.prototype.localeCompare = () => refuse("localeCompare", "< and >");
  for (const [name, plain] of [["toLocaleUpperCase", "toUpperCase"], ["toLocaleLowerCase", "toLowerCase"]] as const) {
    // With no locale, these are right as they are.
    String.prototype[name] = function (this: string, locale?: unknown) {
      return locale === undefined ? this[plain]() : refuse(`${name} with a locale`, plain);
    };
  }
}
