// The address holds all of a view's state, so that any view can be shared: #/node/cn001?since=7d.
// It sits behind the # so that the page works under any path prefix.

/** @typedef {Record<string, string | number | boolean | null | undefined>} Params */
/** @typedef {{view: string, id: string, params: Record<string, string | undefined>}} Route */

/** Leaves out what is empty. @param {Params} params */
export function query(params) {
  const given = Object.entries(params).filter(([, value]) => value || value === 0);
  const text = String(new URLSearchParams(given.map(([key, value]) => [key, String(value)])));
  return text && `?${text.replaceAll("%3A", ":")}`;
}

/** @returns {Route} */
export function currentRoute() {
  const [, view, id, search] = /^#?\/?([^/?]*)\/?([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  return {
    view: view || "overview",
    // Unlike decodeURIComponent, this forgives an address that was cut short.
    id: new URLSearchParams(`id=${id}`).get("id") ?? "",
    params: Object.fromEntries(new URLSearchParams(search)),
  };
}

/** @param {string} view @param {Params} [params] */
export function toView(view, params = {}) {
  return `#/${view}${query(params)}`;
}

/** @param {string} view @param {string | number} id @param {Params} [params] */
export function toItem(view, id, params = {}) {
  return toView(`${view}/${encodeURIComponent(id)}`, params);
}

/** The present address with some parameters changed; null removes one. @param {Params} changes */
export function toSame(changes) {
  const { view, id, params } = currentRoute();
  const merged = { ...params, ...changes };
  return id ? toItem(view, id, merged) : toView(view, merged);
}

/** What a link to another view takes along: the measure and the time in question. */
export function carried() {
  const { measure, time, since, until } = currentRoute().params;
  return { measure, time, since, until };
}

/** @param {string} address */
export function go(address) {
  location.hash = address;
}

/** @param {Params} changes */
export function adjust(changes) {
  go(toSame(changes));
}

/** Has the view loaded again, as after a change. */
export function reload() {
  dispatchEvent(new Event("reload"));
}
