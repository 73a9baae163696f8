// Numbers as people read them, spelled as the command line spells them.

export const NOTHING = "–";

const significant = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });

/** Three significant digits, or the whole part. @param {number | null | undefined} value */
export function number(value) {
  if (value == null) return NOTHING;
  return (Math.abs(value) >= 1000 ? whole : significant).format(value);
}

/** @param {string | null | undefined} unit */
export function unitLabel(unit) {
  return unit === "us" ? "µs" : (unit ?? "");
}

/** @param {number | null | undefined} value @param {string | null | undefined} unit */
export function quantity(value, unit) {
  return value == null ? NOTHING : `${number(value)}\u00a0${unitLabel(unit)}`.trim();
}

/** Always exact: 100,000 B is not 98 KiB. @param {number} size */
export function bytes(size) {
  const units = ["B", "KiB", "MiB", "GiB"];
  let power = 0;
  while (size > 0 && power < 3 && size % 1024 ** (power + 1) === 0) power++;
  return `${whole.format(size / 1024 ** power)}\u00a0${units[power]}`;
}

/** @param {number} share of 1 */
export function percent(share) {
  // All but one node of 10,000 is not all of them.
  if (share > 0.99 && share < 1) return `${Math.floor(share * 1000) / 10}%`;
  const value = share * 100;
  return `${value >= 10 ? Math.round(value) : Number(value.toPrecision(2))}%`;
}

/** @param {number | null | undefined} value new/old - 1 */
export function change(value) {
  if (value == null) return NOTHING;
  if (value >= 1) return `${value < 9 ? (value + 1).toFixed(1) : whole.format(value + 1)}×`;
  const size = Math.abs(value * 100);
  if (size < 0.05) return "0%";
  return `${value < 0 ? "−" : "+"}${size.toFixed(size < 9.95 ? 1 : 0)}%`;
}

/** @param {number | null | undefined} seconds */
export function duration(seconds) {
  if (seconds == null) return NOTHING;
  if (seconds === 0) return "0\u00a0s";
  if (seconds < 1) return `${Math.round(seconds * 1000)}\u00a0ms`;
  if (seconds < 90) return `${Math.round(seconds)}\u00a0s`;
  if (seconds < 5400) return `${Math.round(seconds / 60)}\u00a0min`;
  if (seconds < 172800) return `${Math.round(seconds / 3600)}\u00a0h`;
  return `${Math.round(seconds / 86400)}\u00a0d`;
}

/** @param {number} amount @param {string} one @param {string} [many] */
export function count(amount, one, many = `${one}s`) {
  return `${whole.format(amount)} ${amount === 1 ? one : many}`;
}

/** "timed_out" is "timed out". @param {string} name */
export function words(name) {
  return name.replaceAll("_", " ");
}

/** @param {string} text */
export function capital(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** Where a node stands.
 * @param {{distance?: number | null, failed?: boolean, at_times?: boolean, incident?: number | null}} standing */
export function distanceText({ distance, failed, at_times, incident }) {
  if (failed && !incident) return "failed";
  return `${failed ? "fails" : change(distance)}${at_times ? " at times" : ""}`;
}
