// JSON in which numbers keep their digits. A JavaScript number rounds integers above 2^53.

/** @param {string} text @returns {unknown} */
export function parse(text) {
  return JSON.parse(text, keepDigits);
}

/** @param {string} _key @param {unknown} value @param {{source?: string}} [context] */
function keepDigits(_key, value, context) {
  if (typeof value !== "number") return value;
  if (context?.source && JSON.rawJSON) return String(value) === context.source ? value : JSON.rawJSON(context.source);
  // An older browser has lost the digits by now, so say that.
  return Math.abs(value) > Number.MAX_SAFE_INTEGER ? `about ${value}` : value;
}

/** @param {unknown} value */
export function pretty(value) {
  const line = JSON.stringify(value ?? null);
  return line.length <= 60 ? line : JSON.stringify(value, null, 2);
}

/**
 * Makes a request's body. The argument goes in as it was typed.
 * @param {object} fields
 * @param {string} argument JSON, or blank for none.
 */
export function withInput(fields, argument) {
  try {
    if (argument.trim()) JSON.parse(argument);
  } catch (cause) {
    throw new Error(`The input is not JSON. Text needs double quotes. (${String(cause)})`, { cause });
  }
  const members = JSON.stringify(fields).slice(1, -1);
  return `{${members}${members && ","}"input":[${argument}]}`;
}
