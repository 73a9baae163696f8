// What this browser remembers: theme, time zone, token, and the reader's name.

/** @typedef {"theme" | "zone" | "token" | "who"} Setting */

// Several clusters may share one origin, each under its own path.
const keyOf = (/** @type {Setting} */ name) => `plumbline:${location.pathname}:${name}`;
// The token goes when the tab closes.
const storeOf = (/** @type {Setting} */ name) => (name === "token" ? sessionStorage : localStorage);

/** @param {Setting} name */
export function setting(name) {
  return storeOf(name).getItem(keyOf(name)) ?? "";
}

/** @param {Setting} name @param {string} value */
export function remember(name, value) {
  storeOf(name).setItem(keyOf(name), value);
}
