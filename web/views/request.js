// One run or verify: its verdict, what it measured, and its jobs.

import { get } from "../api.js";
import { dotted, el, put } from "../lib/dom.js";
import { capital, number, quantity } from "../lib/format.js";
import { FACETS, identity, measureName, setting } from "../lib/measures.js";
import { toItem, toView } from "../lib/route.js";
import { iso, now, seconds, stretch, when } from "../lib/time.js";
import {
  badge,
  banner,
  card,
  link,
  numbered,
  prose,
  stateBadge,
  table,
  toneOf,
} from "../parts/basics.js";
import { nodesLink } from "../parts/events.js";
import { icon } from "../parts/icons.js";
import { jobTable } from "../parts/jobs.js";
import { limitOf, portion, showMore } from "../parts/portion.js";
import { requestTitle, verdictOf } from "../parts/requests.js";

/** @import { Route } from "../lib/route.js" */
/** @import { Tone } from "../parts/icons.js" */
/** @import { NodeReason, Request, Text } from "../types.js" */

const MOST_JOBS = 20;
const MOST_ROWS = 40;

/** A verify keeps only its verdicts, so its values are those of its nodes while it ran.
 * @param {Request} request */
async function loadValues({ results, nodes, time, ended }) {
  if (results || !ended) return results ?? [];
  const { points } = await get("curves", { nodes, since: time, until: iso(seconds(ended) + 1) });
  return points.map((point) => ({ ...point, samples: point.count }));
}

/** @param {Route} route */
export async function load({ id }) {
  const [request] = (await get("requests", { id })).requests;
  const [{ jobs }, values, { measures }] = await Promise.all([
    get("jobs", { request: id, limit: limitOf("jobs", MOST_JOBS) }),
    loadValues(request),
    get("measures"),
  ]);
  return { request, jobs, values, measures };
}

/** @typedef {Awaited<ReturnType<typeof load>>} Data */

/** @param {Request} request */
function nodesCard(request) {
  /** @param {Tone} tone @param {string} verdict @param {NodeReason[]} [reasons] */
  const rowsOf = (tone, verdict, reasons = []) => reasons.map((row) => ({ ...row, tone, verdict }));
  const plain = (/** @type {Text | undefined} */ nodes) => (nodes ? [{ nodes, reason: "" }] : []);
  const rows = [
    ...rowsOf("critical", "fail", request.fail_reasons),
    ...rowsOf("warning", "untested", request.untested_reasons),
    ...rowsOf("warning", "missed the roll-out", request.missed_rollout_reasons),
    ...rowsOf("warning", "left out", request.unmeasured),
    ...rowsOf("warning", "still drained", plain(request.still_drained)),
    ...rowsOf("ok", "pass", plain(request.pass)),
    ...rowsOf("ok", "back in service", plain(request.resumed)),
    ...rowsOf("info", "measured", plain(request.measured)),
  ];
  const list = table("Verdict on each node", rows, [
    { title: "Verdict", cell: ({ tone, verdict }) => badge(tone, verdict) },
    { title: "Nodes", cell: ({ nodes }) => nodesLink(nodes, 120), style: "long" },
    { title: "Why", cell: ({ reason }) => reason && prose(reason), optional: true },
  ]);
  const switches = request.switch_reasons?.map(({ switch: name, reason }) =>
    el(
      "p",
      {},
      badge("critical", "switch"),
      " ",
      link(toItem("switch", name), name),
      ": ",
      prose(reason),
    ),
  );
  const leftOut = request.checks_left_out?.map(({ checks, reason }) =>
    el("p", "muted", `Not run: ${checks}: `, prose(reason)),
  );
  return rows.length > 0 && card("Nodes", null, switches, list, leftOut);
}

/** @param {Request} request */
function incidentsCard({ incidents = [] }) {
  const items = incidents.map(({ id, state, summary }) => {
    const tone = toneOf(state === "open" ? "warning" : state);
    return el("li", tone, icon(tone), link(toItem("incident", id), summary));
  });
  return items.length > 0 && card("Incidents on what it measured", null, el("ul", "items", items));
}

/** @param {Data} data */
function valuesCard({ request: { nodes, time, ended }, values, measures }) {
  const ids = new Map(measures.map((measure) => [identity(measure, FACETS), measure.id]));
  /** @param {Data["values"][number]} row */
  function nameOf(row) {
    const measure = ids.get(identity(row, FACETS));
    return measure
      ? link(toView("trends", { measure, nodes }), measureName(row))
      : measureName(row);
  }
  const list = portion("values", values, MOST_ROWS, (rows) =>
    table("Values", rows, [
      { title: "Measure", cell: nameOf },
      { title: "Setting", cell: (row) => setting(row), optional: true },
      { title: "Median", cell: (row) => quantity(row.median, row.unit), style: "number" },
      { title: "Lowest", cell: (row) => number(row.min), style: "number wide-only" },
      { title: "Highest", cell: (row) => number(row.max), style: "number wide-only" },
      { title: "Samples", cell: (row) => number(row.samples), style: "number wide-only" },
      {
        title: "Failed",
        cell: (row) => row.failed > 0 && row.failed,
        style: "number",
        optional: true,
      },
    ]),
  );
  const period = stretch([seconds(time), ended ? seconds(ended) : now()]);
  return values.length > 0 && card("Values", period, list);
}

/** @param {Request} request */
function failuresCard({ failures = [] }) {
  const list = table("Failed launches", failures, [
    { title: "Job", cell: ({ job }) => numbered("job", job) },
    { title: "Check", cell: ({ check, variant }) => dotted(check, variant) },
    { title: "Nodes", cell: ({ nodes }) => nodesLink(nodes), style: "wide-only" },
    { title: "Outcome", cell: ({ outcome }) => stateBadge(outcome) },
    { title: "Reason", cell: ({ reason }) => reason, style: "long" },
  ]);
  return failures.length > 0 && card("Failed launches", "The jobs have them all", list);
}

/** @param {HTMLElement} root @param {Data} data */
export function render(root, data) {
  const { request, jobs } = data;
  const [tone, verdict] = verdictOf(request);
  const particulars = dotted(
    link(toView("requests"), `Request ${request.request}`),
    request.who,
    when(request.time),
    request.stopped,
    request.trouble && prose(request.trouble),
  );
  const title = el("h1", {}, `${requestTitle(request)}: ${verdict}`);
  put(
    root,
    banner(tone, title, el("p", {}, particulars)),
    nodesCard(request),
    incidentsCard(request),
    valuesCard(data),
    failuresCard(request),
    jobs.length > 0 &&
      card(
        "Jobs",
        null,
        jobTable(jobs, `${capital(request.kind)}’s jobs`),
        showMore("jobs", jobs.length, request.progress.total),
      ),
  );
}
