// Was the fabric at fault for a slow job? By the scheduler's id, or by nodes and a time.

import { asRefusal, get } from "../api.js";
import { dotted, el, put } from "../lib/dom.js";
import { change, count, quantity } from "../lib/format.js";
import { hostlist } from "../lib/hostlist.js";
import { measureName } from "../lib/measures.js";
import { toItem, toView } from "../lib/route.js";
import { stretchOf } from "../lib/time.js";
import { badge, banner, card, emptyCard, heading, link, prose, table } from "../parts/basics.js";
import { segments, textParam, timeParam } from "../parts/controls.js";
import { changeList, incidentList, nodesLink } from "../parts/events.js";

/** @import { Route } from "../lib/route.js" */
/** @import { Tone } from "../parts/icons.js" */
/** @import { Why } from "../types.js" */

/** @type {Record<string, Tone>} */
const TONES = { at_fault: "critical", cleared: "ok", not_measured: "warning" };

/** @type {Record<string, string>} */
const BEARINGS = {
  may_have_begun: "may have begun while the job ran",
  suspect: "not yet confirmed",
  if_used: "matters if the job used it",
  minor: "too small to explain it",
};

/** @param {Route} route */
export async function load({ params }) {
  const { job, nodes, since, until } = params;
  const byNodes = !job && Boolean(nodes || params.by);
  const question = byNodes ? nodes && since && { nodes, since, until } : job && { job };
  // Where the scheduler does not know the job, the other way of asking is still open.
  const answer = question && (await get("why", question).catch(asRefusal));
  return { params, byNodes, answer };
}

/** @param {Why} why */
function verdictOf({ verdict, summary, job, user, name, nodes, since, until, running }) {
  const tone = TONES[verdict] ?? "unknown";
  const particulars = dotted(
    job && `Job ${job}`,
    name,
    user,
    count(nodes.length, "node"),
    stretchOf(since, until),
    running && "still running",
  );
  const text = [el("h2", "lead", prose(summary)), el("p", "small", particulars)];
  return banner(tone, text);
}

/** @param {Why} why */
function nodesCard(why) {
  const { measured_from, measured_to, slowest, until } = why;
  /** @type {[Tone, string, string[]][]} */
  const parts = [
    ["critical", "at fault", why.at_fault],
    ["warning", "in doubt", why.in_doubt],
    ["unknown", "not measured", why.not_measured],
    ["ok", "measured well", why.cleared],
  ];
  const rows = parts.filter(([, , names]) => names.length);
  const place = { nodes: why.hostlist, measure: slowest?.measure.id };
  return card(
    "The job’s nodes",
    dotted(
      link(toView("map", { ...place, time: until }), "Map"),
      link(toView("trends", { ...place, until }), "Trend"),
    ),
    table("The job’s nodes", rows, [
      { title: "Verdict", cell: ([tone, verdict]) => badge(tone, verdict) },
      { title: "Count", cell: ([, , names]) => names.length, style: "number" },
      { title: "Nodes", cell: ([, , names]) => nodesLink(hostlist(names), 120), style: "long" },
    ]),
    slowest &&
      el(
        "p",
        {},
        "Furthest from what was expected: ",
        link(toItem("node", slowest.node, { measure: place.measure, time: until }), slowest.node),
        `, with ${quantity(slowest.value, slowest.measure.unit)} (${change(slowest.distance)})`,
        ` in ${measureName(slowest.measure)}.`,
      ),
    measured_from &&
      measured_to &&
      el("p", "muted small", `From samples of ${stretchOf(measured_from, measured_to)}`),
  );
}

/** @param {string} title @param {Why["incidents"]} incidents */
function faultsCard(title, incidents) {
  const remarkOf = (/** @type {Why["incidents"][number]} */ { job_nodes, bearing }) =>
    dotted(job_nodes && `the job’s ${job_nodes}`, BEARINGS[bearing]);
  return incidents.length > 0 && card(title, null, incidentList(incidents, remarkOf));
}

/** @param {Why} why */
function sectionsOf(why) {
  return [
    verdictOf(why),
    faultsCard("At fault while it ran", why.incidents),
    faultsCard("May bear on it", why.related),
    el(
      "div",
      "columns",
      nodesCard(why),
      card("Changes around then", null, changeList(why.changes)),
    ),
  ];
}

/** @param {HTMLElement} root @param {Awaited<ReturnType<typeof load>>} data */
export function render(root, { params, byNodes, answer }) {
  const modes = segments("Ask by", [
    ["Job id", { by: null, nodes: null, since: null, until: null }, !byNodes],
    ["Nodes and time", { by: "nodes", job: null }, byNodes],
  ]);
  const fields = byNodes
    ? [
        textParam("Its nodes", "nodes", params.nodes, "cn[001-016]"),
        timeParam("Started", "since", params, "2026-03-03 14:00, or 6h"),
        timeParam("Ended", "until", params, "now"),
      ]
    : [textParam("The scheduler’s job id", "job", params.job, "4815162")];
  const hint = byNodes ? "Give the job’s nodes, and when it started." : "Give the job’s id.";
  put(
    root,
    heading("Why was this job slow?", null, modes),
    el("div", "controls", fields),
    answer && typeof answer === "object"
      ? sectionsOf(answer)
      : emptyCard(answer ? prose(answer) : hint),
  );
}
