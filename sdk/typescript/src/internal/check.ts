// Checks of what the user's code passes. Types do not do this: the build ignores them, and inputs come from outside.
import { inspect } from "./inspect.js";

export type Rule = readonly [description: string, fits: (value: unknown) => boolean];

/** Has a rule for every option, so that none can be added without one. */
export type Rules<Options> = Readonly<Record<keyof Options, Rule>>;

const isObject = (value: unknown): value is Record<string, unknown> => Object.prototype.toString.call(value) === "[object Object]";

export const anything: Rule = ["anything", () => true];
export const aBoolean: Rule = ["true or false", (value) => typeof value === "boolean"];
export const aFunction: Rule = ["a function", (value) => typeof value === "function"];
export const anObject: Rule = ["an object", isObject];
export const aString: Rule = ["a string", (value) => typeof value === "string"];
export const aName: Rule = ["a string that is not blank", (value) => typeof value === "string" && value.trim() !== ""];
export const aCount: Rule = ["a whole number above 0, or Infinity", (value) => value === Infinity || (Number.isSafeInteger(value) && (value as number) > 0)];

/** It may be negative, as the time left until a deadline that has passed is. */
export const aDelay: Rule = ["a number of milliseconds", (value) => typeof value === "number" && !Number.isNaN(value)];
export const aPause: Rule = ["a number of milliseconds, 0 or more", (value) => typeof value === "number" && value >= 0];
export const aTimeout: Rule = ["a number of milliseconds above 0", (value) => typeof value === "number" && value > 0];

export const oneOf = (...choices: string[]): Rule => [`one of ${JSON.stringify(choices)}`, (value) => choices.includes(value as string)];

export function check(what: string, value: unknown, [description, fits]: Rule): void {
  if (!fits(value)) throw new TypeError(`${what} must be ${description}, but is ${inspect(value, 1)}`);
}

/** An option that is undefined counts as left out. */
export function checkOptions(call: string, options: unknown, rules: Readonly<Record<string, Rule>>): void {
  if (!isObject(options)) throw new TypeError(`the options of ${call} must be an object, but are ${inspect(options, 1)}`);
  for (const name in options) {
    if (options[name] === undefined) continue;
    const rule = Object.hasOwn(rules, name) && rules[name];
    if (!rule) throw new TypeError(`${call} has no option "${name}", only ${Object.keys(rules).join(", ")}`);
    check(`the option ${name} of ${call}`, options[name], rule);
  }
}

/** Refuses arguments after the last, other than the index and the array that `map` and `forEach` add. */
export function checkNoMore(call: string, surplus: unknown[]): void {
  if (surplus[0] === undefined || (typeof surplus[0] === "number" && Array.isArray(surplus[1]))) return;
  throw new TypeError(`${call} was given an argument that it does not take: ${inspect(surplus[0], 1)}`);
}

/** A promise would pass for true, or for the input. */
export function checkNotAsync(what: string, result: unknown): void {
  if (result instanceof Promise) throw new TypeError(`${what} must not be async, but returned a promise`);
}
