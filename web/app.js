// Shows the view that the address names, and keeps it current.

import { ApiError, get, ifMissing } from "./api.js";
import { dotted, el } from "./lib/dom.js";
import { capital } from "./lib/format.js";
import { keepingPlace, watchReader } from "./lib/place.js";
import { currentRoute, reload, toItem, toView } from "./lib/route.js";
import { remember } from "./lib/settings.js";
import { iso, now, refreshAges, seconds } from "./lib/time.js";
import { heading, link, prose } from "./parts/basics.js";
import { textParam } from "./parts/controls.js";
import { tokenField, valuesOf } from "./parts/dialog.js";
import { createFrame } from "./parts/frame.js";

/** @import { Route } from "./lib/route.js" */
/** @import { Status } from "./types.js" */

/**
 * @typedef {object} View
 * @property {(route: Route, status: Status) => Promise<object>} load
 * @property {(root: HTMLElement, data: any) => void} render
 */

/** Each is fetched when it is first shown. @type {Map<string, () => Promise<View>>} */
const VIEWS = new Map(
  Object.entries({
    overview: () => import("./views/overview.js"),
    map: () => import("./views/map.js"),
    fabric: () => import("./views/fabric.js"),
    switch: () => import("./views/component.js"),
    link: () => import("./views/component.js"),
    pair: () => import("./views/pair.js"),
    incidents: () => import("./views/incidents.js"),
    incident: () => import("./views/incident.js"),
    nodes: () => import("./views/nodes.js"),
    node: () => import("./views/node.js"),
    trends: () => import("./views/trends.js"),
    changes: () => import("./views/changes.js"),
    compare: () => import("./views/compare.js"),
    jobs: () => import("./views/jobs.js"),
    job: () => import("./views/job.js"),
    requests: () => import("./views/requests.js"),
    request: () => import("./views/request.js"),
    why: () => import("./views/why.js"),
    search: () => import("./views/search.js"),
  }),
);

const ITEMS = ["incident", "node", "switch", "link", "pair", "job", "request"];

const QUICK_REFRESH_MS = 2000;
const REFRESH_MS = 15000;
// Time axes move on even when the data stand still.
const REDRAW_S = 60;
const FEW_NODES = 16;

const frame = createFrame();
const { main } = frame;
const readerIsBusy = watchReader(main);
let shown = { page: "", signature: "", time_s: 0, failed: false };
let latestUpdate = 0;
let timer = 0;
let version = "";

/** What was loaded, without what differs in every answer. @param {object} data */
function signatureOf(data) {
  const restless = ["time", "heartbeat", "age_s", "budget"];
  return JSON.stringify(data, (key, value) => (restless.includes(key) ? undefined : value));
}

/** @param {Route} route */
const pageOf = ({ view, id }) => `${view}/${id}`;

/** @param {Route} route @param {string} signature @param {HTMLElement} view */
function present(route, signature, view) {
  const page = pageOf(route);
  if (page === shown.page) {
    keepingPlace(main, view);
  } else {
    main.replaceChildren(...view.childNodes);
    scrollTo(0, 0);
    // Whoever has gone on to type in the search box or a dialog keeps the focus.
    if (shown.page && !frame.isTypedIn()) main.focus({ preventScroll: true });
  }
  shown = { page, signature, time_s: now(), failed: false };
  document.title = `${main.querySelector("h1")?.textContent} · plumbline`;
}

function askForToken() {
  const form = el("form", "card controls", tokenField(), el("button", "primary", "Open"));
  form.onsubmit = (event) => {
    event.preventDefault();
    remember("token", valuesOf(form).token ?? "");
    form.reset();
    reload();
  };
  return form;
}

/** In place of a view, with its parameters to mend. @param {ApiError} error @param {Route} route */
function explanationOf(error, { view, id, params }) {
  const title = prose(error.message);
  if (error.wantsToken) return [heading("The token, please", title), askForToken()];
  if (error.unreachable) return [heading(title, "Trying again…")];
  const fields = Object.entries(params).map(([name, value]) =>
    textParam(capital(name), name, value, ""),
  );
  const ways = dotted(
    fields.length > 0 && link(id ? toItem(view, id) : toView(view), "Start this view afresh"),
    link("#/", "Back to the overview"),
  );
  return [heading(title, ways), fields.length > 0 && el("div", "controls", fields)];
}

/** A fault of the page's own is shown like any other. @param {unknown} error */
function asApiError(error) {
  if (error instanceof ApiError) return error;
  console.error(error);
  return new ApiError(`this view cannot be drawn, through a fault in plumbline (${error})`, 500);
}

/** @param {Route} route @param {ApiError} error */
function showFailure(route, error) {
  // A view that cannot be refreshed stays, marked as old. So does one whose controls hold a slip,
  // which can then be mended in place. An earlier error's page has fields too, which outlast an outage.
  const keepView =
    pageOf(route) === shown.page && (!shown.failed || error.unreachable) && !error.wantsToken;
  frame.showTrouble(keepView || error.unreachable ? error.message : "");
  const signature = error.message + location.hash;
  if (keepView || (pageOf(route) === shown.page && signature === shown.signature)) return;
  present(route, signature, el("div", {}, explanationOf(error, route)));
  shown.failed = true;
}

/** @param {Route["params"]} params */
function checkTimes({ since, until, time }) {
  for (const text of [since === "all" ? undefined : since, until, time]) {
    if (text && !iso(seconds(text)))
      throw new ApiError(`“${text}” is not a time such as 2026-03-03 14:00, or 7d`, 400);
  }
}

/** Questions leave out the names that are unknown, as long as one is known.
 * @param {Route["params"]} params */
async function unknownNodes({ by, a, b, ...params }) {
  const list = [params.nodes, ...(by === "nodes" ? [a, b] : [])].filter(Boolean).join(",");
  return list ? (await get("nodes", { nodes: list, stale: true }).catch(ifMissing))?.unknown : null;
}

/** @param {Route} route */
async function load(route) {
  const fetchView = VIEWS.get(route.view);
  const status = await get("status");
  // The views of an upgraded daemon would not fit the modules that are loaded.
  version ||= status.version;
  if (status.version !== version) location.reload();
  if (!fetchView) throw new ApiError(`there is no view named ${route.view}`, 404);
  if (!route.id && ITEMS.includes(route.view))
    throw new ApiError(`the address does not say which ${route.view}`, 404);
  checkTimes(route.params);
  const view = await fetchView().catch(() => {
    throw new ApiError("this view could not be fetched; reload the page", 500);
  });
  const [data, unknown] = await Promise.all([view.load(route, status), unknownNodes(route.params)]);
  return { view, status, data, unknown };
}

/** @param {Route} route @param {Awaited<ReturnType<typeof load>>} loaded @param {boolean} asked */
function show(route, { view, status, data, unknown }, asked) {
  frame.showStatus(status, unknown);
  if (!asked && readerIsBusy()) return;
  const signature = signatureOf(data);
  if (!asked && signature === shown.signature && now() - shown.time_s < REDRAW_S)
    return refreshAges();
  const root = el("div");
  view.render(root, data);
  present(route, signature, root);
}

/** @param {Status} status @param {Route} route */
function pauseAfter({ coverage }, { view }) {
  const eager = !coverage.latest || coverage.nodes <= FEW_NODES || /^(job|request)/.test(view);
  return eager ? QUICK_REFRESH_MS : REFRESH_MS;
}

/** @param {boolean} asked by the reader, rather than by the timer */
async function update(asked) {
  const thisUpdate = ++latestUpdate;
  const route = currentRoute();
  clearTimeout(timer);
  if (asked) main.ariaBusy = "true";
  frame.showRoute(route);

  const result = await load(route).catch(asApiError);
  if (thisUpdate !== latestUpdate) return;
  const failed = result instanceof ApiError;
  timer = setTimeout(tick, failed ? QUICK_REFRESH_MS : pauseAfter(result.status, route));
  main.ariaBusy = "false";
  try {
    if (failed) showFailure(route, result);
    else show(route, result, asked);
  } catch (error) {
    showFailure(route, asApiError(error));
  }
}

function tick() {
  if (!document.hidden) update(false);
}

addEventListener("hashchange", () => update(true));
addEventListener("reload", () => update(true));
document.addEventListener("visibilitychange", () => main.ariaBusy === "true" || tick());
// The first view is fetched beside the status. Later ones wait for it, since a browser never tries
// again for a module that it asked for during an outage.
VIEWS.get(currentRoute().view)?.().catch(() => {});
update(true);
