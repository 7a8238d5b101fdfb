import { el } from "./dom.js";

/** An ISO time in the browser's zone, with no zone named. @param {string} iso */
export function localTime(iso) {
  const date = new Date(iso);
  if (Number.isNaN(date.getTime())) return "";
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, -1);
}

/** @param {string | null | undefined} iso @param {boolean} [withMillis] */
export function time(iso, withMillis) {
  return iso ? el("time", { datetime: iso, title: iso }, localTime(iso).slice(0, withMillis ? 23 : 19).replace("T", " ")) : null;
}

/** @param {string} from @param {string | null} to Now, if null. */
export function duration(from, to) {
  const ms = Math.max((to ? Date.parse(to) : Date.now()) - Date.parse(from), 0);
  const [seconds, minutes, hours] = [Math.floor(ms / 1000), Math.floor(ms / 60_000), Math.floor(ms / 3_600_000)];
  if (ms < 1000) return `${ms} ms`;
  if (seconds < 60) return `${(ms / 1000).toFixed(1)} s`;
  if (minutes < 60) return `${minutes} min ${seconds % 60} s`;
  return hours < 24 ? `${hours} h ${minutes % 60} min` : `${Math.floor(hours / 24)} d ${hours % 24} h`;
}

/** @param {string} text @param {number} most */
export function shorten(text, most) {
  return text.length > most ? `${text.slice(0, most)}…` : text;
}
