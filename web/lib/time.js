// Times, in the reader's zone or in UTC. Inside the page a time is in Unix seconds.

import { el } from "./dom.js";
import { NOTHING, duration } from "./format.js";
import { setting } from "./settings.js";

export const HOUR_S = 3600;
export const DAY_S = 24 * HOUR_S;

/** The daemon's spellings. @type {[RegExp, number][]} */
const AGE_UNITS_S = [
  [/^ms$/, 0.001],
  [/^s(ec(ond)?s?)?$/, 1],
  [/^m(in(ute)?s?)?$/, 60],
  [/^h((ou)?rs?)?$/, HOUR_S],
  [/^d(ays?)?$/, DAY_S],
  [/^w(eeks?)?$/, 7 * DAY_S],
  [/^y(ears?)?$/, 365 * DAY_S],
];
const DATE_AND_TIME =
  /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|UTC|[+-]\d\d:?\d\d)?)?$/;
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

export const now = () => Date.now() / 1000;
export const inUtc = () => setting("zone") === "utc";

/** The length of "7d" or "1d12h"; NaN for anything else. @param {string} text */
export function ageSeconds(text) {
  if (!/^([\d.]+ *[a-z]+ *)+$/i.test(text)) return NaN;
  let total_s = 0;
  for (const [, amount, unit] of text.toLowerCase().matchAll(/([\d.]+) *([a-z]+)/g)) {
    total_s += Number(amount) * (AGE_UNITS_S.find(([name]) => name.test(unit))?.[1] ?? NaN);
  }
  return total_s;
}

/**
 * Reads a time as the daemon does, so one without a zone is in UTC. NaN if it is none.
 * @param {string | null} time ISO 8601, "now", or an age such as "7d"
 */
export function seconds(time) {
  if (!time) return NaN;
  const [, date, ofDay = "00:00", zone = "Z"] = DATE_AND_TIME.exec(time.toUpperCase()) ?? [];
  if (date) return Date.parse(`${date}T${ofDay}${zone.replace("UTC", "Z")}`) / 1000;
  return now() - (time.toLowerCase() === "now" ? 0 : ageSeconds(time));
}

/** As the end of a period, a date alone means the end of that day. @param {string} [time] */
export function endSeconds(time) {
  if (!time) return now();
  return seconds(time) + (/^\d{4}-\d\d-\d\d$/.test(time) ? DAY_S - 1 : 0);
}

/** "" for what is no time. @param {number} time_s */
export function iso(time_s) {
  return new Date(Math.round(time_s) * 1000).toJSON()?.replace(".000", "") ?? "";
}

/** "2026-03-03T14:00:00" in the chosen zone. @param {number} time_s */
export function wallClock(time_s) {
  const offset_s = inUtc() ? 0 : new Date(time_s * 1000).getTimezoneOffset() * 60;
  return iso(time_s - offset_s).slice(0, 19);
}

/**
 * What the reader typed, for an address. A time without a zone is in the chosen one, and gets it
 * spelled out, so that the daemon and colleagues read the same. All else stays as it is.
 * @param {string} text
 * @param {boolean} [isEnd] of a period
 */
export function fromTyped(text, isEnd = false) {
  const [, date, ofDay = isEnd ? "23:59:59" : "00:00", zone] =
    DATE_AND_TIME.exec(text.toUpperCase()) ?? [];
  if (!date || zone) return text;
  return iso(Date.parse(`${date}T${ofDay}${inUtc() ? "Z" : ""}`) / 1000) || text;
}

/** The reverse, for a field. @param {string} time @param {boolean} [isEnd] */
export function toTyped(time, isEnd = false) {
  if (!DATE_AND_TIME.test(time.toUpperCase())) return time;
  const text = wallClock(isEnd ? endSeconds(time) : seconds(time));
  return text.replace("T", " ").replace(/:00$/, "") || time;
}

export function zoneName() {
  if (inUtc()) return "UTC";
  const parts = new Intl.DateTimeFormat(undefined, { timeZoneName: "short" }).formatToParts();
  return parts.find((part) => part.type === "timeZoneName")?.value ?? "local time";
}

/** "3 Mar", with the year unless it is this one. @param {number} time_s */
export function day(time_s) {
  const [year, month, date] = wallClock(time_s).slice(0, 10).split("-");
  if (!date) return NOTHING;
  const suffix = wallClock(now()).startsWith(year) ? "" : ` ${year}`;
  return `${Number(date)} ${MONTHS[Number(month) - 1]}${suffix}`;
}

/** @param {number} time_s @param {boolean} [exact] with seconds */
export function clock(time_s, exact = false) {
  return wallClock(time_s).slice(11, exact ? 19 : 16);
}

/** @param {number} time_s @param {boolean} [exact] */
export function moment(time_s, exact = false) {
  return `${day(time_s)} ${clock(time_s, exact)}`;
}

/** "3 Mar 14:00 to 10 Mar 09:30 CET". @param {[from_s: number, to_s: number]} span */
export function stretch([from_s, to_s]) {
  const end = day(from_s) === day(to_s) ? clock(to_s) : moment(to_s);
  const text = moment(from_s) === moment(to_s) ? moment(to_s) : `${moment(from_s)} to ${end}`;
  return `${text} ${zoneName()}`;
}

/** The same, of two times as the daemon gives them. @param {string} from @param {string} to */
export const stretchOf = (from, to) => stretch([seconds(from), seconds(to)]);

/** @param {string | null | undefined} time */
export function when(time) {
  if (!time) return NOTHING;
  return el("time", { datetime: time, title: time }, moment(seconds(time)));
}

/** @param {string} time */
function ageOf(time) {
  const age_s = now() - seconds(time);
  return age_s < 5 ? "just now" : `${duration(age_s)} ago`;
}

/** "3 h ago", which refreshAges keeps true. @param {string | null | undefined} time */
export function ago(time) {
  if (!time) return "never";
  const title = `${moment(seconds(time), true)} ${zoneName()}`;
  return el("time", { class: "age", datetime: time, title }, ageOf(time));
}

export function refreshAges() {
  for (const element of document.querySelectorAll("time.age")) {
    element.textContent = ageOf(element.getAttribute("datetime") ?? "");
  }
}
