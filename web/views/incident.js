// One incident: the evidence, the cause, what happened since, and what to do next.

import { get, ifMissing } from "../api.js";
import { pen } from "../charts/figure.js";
import { failureChart, peersLine, timeChart, trendLine, withoutBand } from "../charts/time.js";
import { dotted, el, put } from "../lib/dom.js";
import { capital, count } from "../lib/format.js";
import { folded } from "../lib/hostlist.js";
import { groupName, measureName, setting } from "../lib/measures.js";
import { toItem, toView } from "../lib/route.js";
import { iso, now, seconds, stretch, when } from "../lib/time.js";
import { acceptButton, ackButton, silenceButton, verifyButton } from "../parts/actions.js";
import { badge, card, command, link } from "../parts/basics.js";
import { crossedCard, loadCrossed, wayCard } from "../parts/crossed.js";
import {
  flagsOf,
  incidentState,
  incidentTone,
  isLocal,
  nodesLink,
  summaryOf,
} from "../parts/events.js";
import { causeCard, evidenceCards, evidenceFigures } from "../parts/evidence.js";
import { icon } from "../parts/icons.js";
import { choosePath } from "../parts/paths.js";
import { spanOf } from "../parts/period.js";
import { silencesCard, silencesOn } from "../parts/silences.js";

/** @import { Route } from "../lib/route.js" */
/** @import { Shape } from "../parts/icons.js" */
/** @import { Incident, Series, Status } from "../types.js" */

// Servers and proxies refuse long addresses.
const LONGEST_HOSTLIST = 1500;

/** Long enough before the incident to show what was normal. @param {Incident} incident */
function periodAround({ began, last_good, resolved }) {
  const [began_s, end_s] = [seconds(began), resolved ? seconds(resolved) : now()];
  const spacing_s = last_good ? began_s - seconds(last_good) : 0;
  const margin_s = Math.max((end_s - began_s) * 0.6, spacing_s * 20, 60);
  const until = resolved && end_s + margin_s < now() ? iso(end_s + margin_s) : undefined;
  return { since: iso(began_s - margin_s), until };
}

/** The affected nodes, or the first of very many. @param {Incident} incident */
function affectedOf({ hostlist, nodes, scope }) {
  if (!hostlist || scope === "cluster" || scope === "stack") return undefined;
  return hostlist.length <= LONGEST_HOSTLIST ? hostlist : nodes.slice(0, 100).join(",");
}

/** @param {Incident} incident */
async function loadHistory(incident) {
  const { measure } = incident;
  if (!measure || incident.scope === "link") return null;
  const period = periodAround(incident);
  const nodes = affectedOf(incident);
  const question = { measure, ...period, points: 150 };
  const [affected, rest, { changes }] = await Promise.all([
    get("trend", { ...question, nodes, apart: true }),
    nodes ? get("trend", question) : { series: [] },
    get("changes", { ...period, nodes }),
  ]);
  return { period, nodes, affected: affected.series, rest: rest.series, changes };
}

/** For an incident on a switch or link that is still known. @param {Incident} incident */
async function loadCulprit(incident) {
  const { scope, culprit, measure, node_count, began, resolved } = incident;
  if (scope !== "link" && scope !== "switch") return null;
  const component = await get("fabric", { name: culprit, time: resolved && began }).catch(
    ifMissing,
  );
  const question = { measure: node_count === 2 && measure, until: resolved, counted_since: began };
  return component && loadCrossed(component, { ...question, since: periodAround(incident).since });
}

/** @param {Route} route @param {Status} status */
export async function load({ id, params }, status) {
  const [{ incidents }, { silences }] = await Promise.all([
    get("incidents", { id }),
    get("silences"),
  ]);
  const [incident] = incidents;
  const [history, crossings] = await Promise.all([loadHistory(incident), loadCulprit(incident)]);
  const covering = incident.resolved ? [] : silencesOn(silences, incident.nodes);
  return { params, status, incident, history, crossings, silences: covering };
}

/** @typedef {Awaited<ReturnType<typeof load>>} Data */

/** The class of path on which the median has moved most.
 * @param {Series[]} series @param {Incident} incident */
function worstPath(series, { began, resolved }) {
  const moved = (/** @type {Series} */ { points }) => {
    const before = points.filter(({ time }) => time < began).at(-2)?.median;
    const during = points.filter(({ time }) => time >= began && time < (resolved ?? "9")).at(-1);
    return before && during?.median ? Math.abs(Math.log(during.median / before)) : 0;
  };
  return [...series].sort((a, b) => moved(b) - moved(a))[0]?.path;
}

/** @param {Data} data */
function historyCard({ params, incident, history }) {
  if (!history?.affected.length) return null;
  const { period, nodes, changes } = history;
  const paths = choosePath(history.affected, params.path ?? worstPath(history.affected, incident));
  const affected = paths.of(history.affected);
  const groups = new Set(affected.map(({ group }) => group));
  const rest = paths.of(history.rest).filter(({ group }) => groups.has(group));
  const subject = nodes ? folded(nodes) : "all nodes";
  const own = affected.map((series, i) => {
    const label = groups.size > 1 ? `${subject}, ${groupName(series.group)}` : subject;
    return trendLine(series, label, { ...pen(i + 1), dash: [] });
  });
  const lines = [
    ...rest.map((series) => peersLine(series)),
    ...own.map((line) => (rest.length ? withoutBand(line) : line)),
  ];
  const span = spanOf(period, [...affected, ...rest]);
  const question = { measure: incident.measure, nodes };
  return card(
    dotted(measureName(incident), el("span", "muted", setting(incident))),
    dotted(
      stretch(span),
      link(toView("trends", { ...question, ...period, path: paths.path }), "Trend"),
      link(toView("map", { ...question, time: incident.resolved && incident.confirmed }), "Map"),
    ),
    paths.label && el("div", "controls", paths.picker()),
    timeChart({
      description: "The affected nodes against the rest, before and after",
      lines,
      unit: incident.unit,
      span,
      height: 280,
      flags: flagsOf([incident], changes),
    }),
    failureChart(
      affected.map((series, i) => [series, own[i]]),
      span,
    ),
  );
}

/** @param {Incident} incident */
function timelineCard({ last_good, began, worsened, timeline = [], summary }) {
  /** @type {Record<string, Shape>} */
  const shapes = { "last seen well": "ok", "first seen at fault": "warning", resolved: "ok" };
  const samples = [
    { time: last_good, event: "last seen well", who: null, text: null },
    { time: began, event: "first seen at fault", who: null, text: null },
    { time: worsened, event: "first seen much worse", who: null, text: null },
  ].flatMap(({ time, ...rest }) => (time ? [{ time, ...rest }] : []));
  const events = [...samples, ...timeline].sort((a, b) => seconds(a.time) - seconds(b.time));
  const items = events.map(({ time, event, who, text }) =>
    el(
      "li",
      {},
      icon(shapes[event] ?? "info"),
      el("span", {}, capital(event), who && ` by ${who}`),
      el("span", "muted", when(time)),
      text && text !== summary && el("div", "small", text),
    ),
  );
  return card("Timeline", null, el("ol", "items", items));
}

/** Switches or links that every bad sample crossed too. @param {Incident} incident */
function twinsCard({ evidence }) {
  const items = evidence?.twins
    ?.split(", ")
    .map((name) => el("li", {}, icon("unknown"), link(toView("search", { for: name }), name)));
  return items && card("It could also be", "the same pairs cross these", el("ul", "items", items));
}

/** @param {Data} data */
function headingOf({ incident, status }) {
  const { id, state, nodes, hostlist, merged_into } = incident;
  const open = state === "open";
  const facts = dotted(
    `Incident ${id}`,
    `${incident.kind} ${incident.scope}`,
    ["link", "switch"].includes(incident.scope) &&
      link(toItem(incident.scope, incident.culprit), incident.culprit),
    nodes.length > 0 && [
      nodesLink(hostlist, 60),
      nodes.length > 1 && ` (${count(nodes.length, "node")})`,
    ],
    merged_into && link(toItem("incident", merged_into), `continues as incident ${merged_into}`),
  );
  const badges = [
    badge(incidentTone(incident), incidentState(incident)),
    incident.acked && badge("info", "acknowledged"),
    incident.silenced && badge("unknown", "silenced"),
  ];
  const actions = open && [
    !incident.acked && ackButton(incident),
    silenceButton((isLocal(incident) && hostlist) || ""),
    !incident.watch && acceptButton(incident),
    hostlist && verifyButton(status, hostlist),
  ];
  return el(
    "div",
    "heading",
    el(
      "div",
      {},
      el("div", "row", badges, el("p", "muted", facts)),
      el("h1", "long", summaryOf(incident)),
    ),
    el("div", "row", actions),
  );
}

/** @param {HTMLElement} root @param {Data} data */
export function render(root, data) {
  const { incident, silences, crossings } = data;
  const { next, watch } = incident;
  const pictures = [
    crossings ? crossedCard(crossings, flagsOf([incident], [])) : historyCard(data),
    ...evidenceCards(incident),
  ].filter(Boolean);
  const steps = next.length > 0 && card("What to try next", null, el("div", {}, next.map(command)));
  put(
    root,
    headingOf(data),
    silencesCard(silences),
    el("section", "card", evidenceFigures(incident)),
    crossings && wayCard(crossings, incidentTone(incident)),
    el(
      "div",
      pictures.length ? "columns" : "stack",
      pictures.length > 0 && el("div", "stack", pictures),
      el(
        "div",
        "stack",
        twinsCard(incident),
        !watch && causeCard(incident),
        steps,
        timelineCard(incident),
      ),
    ),
  );
}
