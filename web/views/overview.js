// Is the fabric healthy, and if not, where and why?

import { get } from "../api.js";
import { pen, legend, stroke } from "../charts/figure.js";
import { nodeMap, nodesOfMap } from "../charts/nodemap.js";
import { timeChart, trendLine } from "../charts/time.js";
import { dotted, el, put } from "../lib/dom.js";
import { count, number, percent, quantity } from "../lib/format.js";
import { groupBy, lastOf, measureName, prominence, setting, siblingsOf } from "../lib/measures.js";
import { toView } from "../lib/route.js";
import { ago, day, seconds } from "../lib/time.js";
import { runButton } from "../parts/actions.js";
import {
  banner,
  card,
  command,
  figures,
  link,
  meter,
  prose,
  tiles,
  toneOf,
} from "../parts/basics.js";
import { changeList, flagsOf, incidentLines, incidentList, isLocal } from "../parts/events.js";
import { choosePath } from "../parts/paths.js";
import { periodOf, spanOf } from "../parts/period.js";
import { loadRemarks } from "../parts/silences.js";
import { hasSizes, sizeChart, sizeTable } from "../parts/sizes.js";

/** @import { Route } from "../lib/route.js" */
/** @import { Flag } from "../charts/time.js" */
/** @import { Listed, Series, Status } from "../types.js" */

const PERIOD = "30d";
const FEW_INCIDENTS = 3;
const MOST_CHANGES = 5;
const MOST_FLAGS = 50;
const MOST_TRENDS = 4;
const MOST_VARIANTS = 3;
const MOST_LINES = 4;

/** Each headline measure beside its other variants. @param {Listed[]} measures */
function headlinesOf(measures) {
  const headlines = measures.filter((measure) => measure.headline).sort(prominence);
  const distinct = groupBy(headlines, measureName);
  return [...distinct.values()]
    .slice(0, MOST_TRENDS)
    .map(([first]) => siblingsOf(measures, first, "variant").slice(0, MOST_VARIANTS));
}

/** @param {Listed[]} variants */
async function loadTrend(variants) {
  const period = periodOf({}, PERIOD, lastOf(variants));
  const answers = await Promise.all(
    variants.map(({ id }) => get("trend", { measure: id, ...period, points: 40 })),
  );
  return { measure: variants[0], period, series: answers.flatMap(({ series }) => series) };
}

/** @param {Route} _route @param {Status} status */
export async function load(_route, status) {
  const [{ measures }, { incidents }] = await Promise.all([get("measures"), get("incidents")]);
  const [map, remarks, { changes }, trends] = await Promise.all([
    get("map", { measure: incidents.find((each) => each.measure && isLocal(each))?.measure }),
    loadRemarks(),
    get("changes", { limit: MOST_FLAGS }),
    Promise.all(headlinesOf(measures).map(loadTrend)),
  ]);
  return { status, measures, incidents, changes, map, remarks, trends };
}

/** @typedef {Awaited<ReturnType<typeof load>>} Data */

/** @param {Status} status */
function verdictOf({ health, verdict, problems }) {
  const tone = toneOf(health);
  const lines = problems.map((problem) => el("p", {}, prose(problem)));
  return banner(tone, el("h1", {}, verdict), lines);
}

/** @param {Status["coverage"]} coverage */
function coverageFigure({ nodes, fresh, stale, pending }) {
  /** @param {number} amount @param {string} coverage @param {string} text */
  const some = (amount, coverage, text) =>
    amount > 0 && link(toView("nodes", { coverage }), `${number(amount)} ${text}`);
  return {
    label: "Freshly measured",
    value: `${number(fresh)} of ${count(nodes, "node")}`,
    detail: [
      meter(["ok", fresh / nodes], ["warning", stale / nodes]),
      dotted(some(stale, "stale", "stale"), some(pending, "pending", "not yet measured")),
    ],
  };
}

/** @param {Status["budget"]} budget */
function budgetFigure({ limit, used }) {
  used ??= 0;
  const bar = limit ? meter([used > limit ? "warning" : "info", used / limit]) : null;
  const detail = [bar, `of node-hours; ${limit ? `limit ${percent(limit)}` : "no limit"}`];
  return { label: "Budget", value: `${percent(used)} used`, detail };
}

/** @param {Data} data */
function vitalsOf({ status: { coverage, budget, jobs, incidents }, measures, map }) {
  const suspects = `${count(incidents.suspect, "suspect")} to confirm`;
  const unwatched = {
    label: "Cluster",
    value: count(map.names.length, "node"),
    detail: "no check is set to run",
  };
  return figures([
    coverage.nodes ? coverageFigure(coverage) : unwatched,
    budgetFigure(budget),
    {
      label: "Last measured",
      value: ago(lastOf([...measures, { last: coverage.latest }])),
      detail: incidents.suspect > 0 && link(toView("incidents"), suspects),
    },
    {
      label: "Jobs",
      value: `${number(jobs.running)} running`,
      detail: link(toView("jobs"), `${number(jobs.queued)} queued`),
    },
  ]);
}

/** @param {Status} status */
function firstSteps(status) {
  const { queued, running } = status.jobs;
  let happening = "No job is queued or running.";
  if (queued) happening = "The first job is waiting for the scheduler.";
  if (running) happening = "The first job is running.";
  return card(
    "Nothing has been measured yet",
    link(toView("jobs"), "Jobs"),
    el("p", {}, `${happening} Results appear here by themselves as soon as a job ends.`),
    el("p", "muted", "If none come, this tries the launcher, the probe and the scheduler in turn:"),
    command("plumbline doctor"),
    el("p", "muted", "Results that you already have from OSU, IMB or CSV files can be brought in:"),
    command("plumbline import FILE..."),
    el("div", "row", runButton(status)),
  );
}

/** @param {Data} data */
function incidentsCard({ incidents }) {
  const list = incidents.length > FEW_INCIDENTS ? incidentLines : incidentList;
  const all = link(toView("incidents"), "Closed ones too");
  return incidents.length > 0 && card("Open incidents", all, list(incidents));
}

/** @param {Data} data */
function mapCard({ map, status, remarks }) {
  const nodes = nodesOfMap(map, status.coverage, remarks);
  return card(
    link(toView("map", { measure: map.measure?.id }), "Cluster map"),
    map.measure &&
      dotted(measureName(map.measure), setting(map.measure, "shape"), "against what was expected"),
    nodeMap(nodes, { measure: map.measure, height: nodes.length > 1000 ? 460 : 380 }),
  );
}

/** @param {Data["trends"][number]} trend @param {Flag[]} flags */
function trendCard({ measure, period, series }, flags) {
  const paths = choosePath(series);
  const all = paths.of(series);
  const shown = all.slice(0, MOST_LINES);
  const span = spanOf(period, shown);
  const grouped = new Set(all.map(({ group }) => group)).size > 1;
  const labelOf = (/** @type {Series} */ { variant, group }) =>
    [variant, grouped && group].filter(Boolean).join(", ") || "median";
  const lines = shown.map((each, i) => trendLine(each, labelOf(each), pen(i)));
  const description = `Trend of ${measureName(measure)}`;
  const latest = lines.map((line, i) => [
    stroke(line.pen),
    line.label,
    el(
      "strong",
      { title: "The latest point" },
      quantity(shown[i].points.at(-1)?.median, measure.unit),
    ),
  ]);
  const days = [...new Set(span.map(day))].join(" to ");
  const address = toView("trends", { measure: measure.id });
  return card(
    link(address, measureName(measure)),
    dotted(setting(measure, "variant", "shape"), paths.label, days),
    timeChart({ description, lines, unit: measure.unit, span, height: 150, flags, bare: true }),
    legend([
      ...latest,
      all.length > shown.length && link(address, `${all.length - shown.length} more`),
    ]),
  );
}

/** The first headline that was measured at several sizes. @param {Listed[]} measures */
function sizeCards(measures) {
  const families = measures
    .filter((measure) => measure.headline)
    .map(({ check, metric, unit }) =>
      measures.filter((m) => m.check === check && m.metric === metric && m.unit === unit),
    );
  const points = families.find(hasSizes)?.map((measure) => ({ ...measure, median: measure.value }));
  if (!points) return null;
  const { check, metric } = points[0];
  const title = link(toView("compare", { check }), `${check}: ${metric} against size`);
  const latest = `all nodes’ median on ${day(seconds(lastOf(points) ?? ""))}`;
  return [
    card(title, latest, sizeChart(points, 210)),
    card(`${check}: ${metric}`, latest, sizeTable(points)),
  ];
}

/** @param {HTMLElement} root @param {Data} data */
export function render(root, data) {
  const { status, measures, changes, map, trends } = data;
  const flags = flagsOf([], changes);
  const trendCards = trends.map((trend) => trendCard(trend, flags));
  const incidents = incidentsCard(data);
  const recent = card(
    "Recent changes",
    link(toView("changes"), "All changes"),
    changeList(changes.slice(0, MOST_CHANGES)),
  );
  // A lone host has no map, and its curves are the news.
  const rows =
    map.names.length > 1
      ? [
          incidents,
          el("div", "columns", mapCard(data), recent),
          tiles("narrow", trendCards),
          tiles("wide", sizeCards(measures)),
        ]
      : [
          incidents,
          tiles("wide", sizeCards(measures)),
          tiles("narrow", trendCards),
          changes.length > 0 && recent,
        ];
  put(
    root,
    verdictOf(status),
    el("section", "card", vitalsOf(data)),
    !measures.length && firstSteps(status),
    rows,
  );
}
