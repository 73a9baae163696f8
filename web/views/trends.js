// Any measure over any period, with what happened on the same time axis.

import { exportCsv, get } from "../api.js";
import { YARDSTICK_PEN, pen } from "../charts/figure.js";
import { failureChart, timeChart, trendLine } from "../charts/time.js";
import { dotted, el, put } from "../lib/dom.js";
import { duration, number, quantity } from "../lib/format.js";
import { folded } from "../lib/hostlist.js";
import {
  chooseMeasure,
  facetsBut,
  groupName,
  measureName,
  setting,
  siblingsOf,
} from "../lib/measures.js";
import { adjust } from "../lib/route.js";
import { seconds, stretch, when } from "../lib/time.js";
import { markButton } from "../parts/actions.js";
import { card, empty, emptyCard, heading, table } from "../parts/basics.js";
import { measurePicker, select, textParam } from "../parts/controls.js";
import { changeList, flagsOf, incidentList } from "../parts/events.js";
import { icon } from "../parts/icons.js";
import { choosePath } from "../parts/paths.js";
import * as periods from "../parts/period.js";
import { limitOf, portion, showMore } from "../parts/portion.js";
import { toast } from "../parts/toast.js";

/** @import { Route } from "../lib/route.js" */
/** @import { Measure, Series } from "../types.js" */

const PERIOD = "30d";
const MOST_LINES = 8;
const MOST_LISTED = 10;
const MOST_ROWS = 400;
const MOST_FLAGS = 1000;
const OVERLAYS = facetsBut("check", "metric");

/** @param {Route} route */
export async function load({ params }) {
  const { measures } = await get("measures");
  const measure = chooseMeasure(measures, params.measure);
  if (!measure) return { shown: null };
  const { nodes, overlay = "variant" } = params;
  const period = periods.periodOf(params, PERIOD, measure.last);
  const siblings = siblingsOf(measures, measure, overlay);
  const drawn = [measure, ...siblings.filter((each) => each !== measure)];
  drawn.splice(limitOf("lines", MOST_LINES));
  /** @param {Measure} each @param {string} [of] */
  const trend = async (each, of) =>
    (await get("trend", { measure: each.id, ...period, nodes: of, apart: true, points: 400 }))
      .series;
  const [series, fleet, { incidents }, { changes }] = await Promise.all([
    Promise.all(drawn.map((each) => trend(each, nodes))).then((lists) => lists.flat()),
    nodes ? trend(measure) : [],
    get("incidents", { all: true, ...period, nodes }),
    get("changes", { ...period, nodes, limit: MOST_FLAGS }),
  ]);
  const choice = { params, period, overlay, measures, measure, siblings, drawn };
  return { shown: { ...choice, series, fleet, incidents, changes } };
}

/** @typedef {NonNullable<Awaited<ReturnType<typeof load>>["shown"]>} Shown */
/** @typedef {{series: Series, label: string}} Trend */
/** @typedef {ReturnType<typeof choosePath>} Paths */

/** What the lines are of. @param {Shown} shown @param {Paths} paths @returns {Trend[]} */
function trendsOf({ params, overlay, drawn, series }, paths) {
  const facet = drawn.length > 1 ? OVERLAYS.find(({ key }) => key === overlay) : undefined;
  const chosen = paths.of(series);
  const grouped = new Set(chosen.map(({ group }) => group)).size > 1;
  const subject = params.nodes ? folded(params.nodes) : "all nodes";
  return chosen.map((each) => {
    const parts = [facet?.label(each), grouped && groupName(each.group)];
    return { series: each, label: parts.filter(Boolean).join(", ") || subject };
  });
}

/** @param {Shown} shown @param {Paths} paths */
function downloadButton({ params: { nodes }, period, measure, drawn }, paths) {
  const path = paths.label && paths.path;
  async function onclick() {
    const questions = drawn.map(({ id }) => ({ measure: id, ...period, nodes, path }));
    const csv = await exportCsv(questions).catch((error) => toast(error.message));
    if (!csv) return;
    const href = URL.createObjectURL(csv);
    el("a", { href, download: `${measure.check}-${measure.metric}.csv` }).click();
    URL.revokeObjectURL(href);
  }
  const title = "Every sample behind the coloured lines";
  return el("button", { onclick, title }, icon("download"), "Download CSV");
}

/** @param {Shown} shown @param {Paths} paths */
function controlsOf({ params, period, measures, measure, overlay }, paths) {
  const facets = OVERLAYS.filter(({ key }) => siblingsOf(measures, measure, key).length > 1);
  /** @type {[string, string][]} */
  const options = facets.map(({ key, title }) => [key, `every ${title.toLowerCase()}`]);
  return el(
    "div",
    "controls",
    measurePicker(measures, measure),
    paths.picker(),
    facets.length > 0 &&
      select("Beside it", [["none", "nothing"], ...options], overlay, (key) =>
        adjust({ overlay: key }),
      ),
    textParam("Nodes", "nodes", params.nodes, "all"),
    periods.periodPicker(period),
  );
}

/** The chart in numbers. @param {Trend[]} trends */
function pointTable(trends) {
  const points = trends
    .flatMap(({ series, label }) => series.points.map((point) => ({ ...point, series, label })))
    .sort((a, b) => seconds(b.time) - seconds(a.time));
  return portion("points", points, MOST_ROWS, (rows) =>
    table("Points of the trend", rows, [
      { title: "From", cell: ({ time }) => when(time) },
      { title: "Line", cell: ({ label }) => trends.length > 1 && label, optional: true },
      { title: "Median", cell: (row) => quantity(row.median, row.series.unit), style: "number" },
      { title: "10%", cell: ({ p10 }) => number(p10), style: "number" },
      { title: "90%", cell: ({ p90 }) => number(p90), style: "number" },
      { title: "Highest", cell: ({ max }) => number(max), style: "number" },
      {
        title: "Samples",
        cell: (row) => number(row.count) + (row.series.sampled ? " read" : ""),
        style: "number",
      },
      {
        title: "Failed",
        cell: ({ failed }) => failed > 0 && number(failed),
        style: "number",
        optional: true,
      },
    ]),
  );
}

/** @param {Trend[]} trends */
function explanationOf(trends) {
  const steps = new Set(trends.map(({ series }) => duration(series.step_s)));
  return [
    `Lines are medians over ${[...steps].join(" or ")}, and bands hold 10% to 90% of the samples. `,
    trends.some(({ series }) => series.sampled) && "An even spread of the samples was read. ",
    "Drag to zoom.",
  ];
}

/** @param {Shown} shown @param {Paths} paths */
function chartCard(shown, paths) {
  const { params, period, measure, overlay, siblings, drawn, incidents, changes } = shown;
  const trends = trendsOf(shown, paths);
  const own = trends.map(({ series, label }, i) => trendLine(series, label, pen(i)));
  const groups = new Set(trends.map(({ series }) => series.group));
  const fleet = paths.of(shown.fleet).filter(({ group }) => groups.has(group));
  const lines = [
    ...fleet.map((each) => trendLine(each, groupName(each.group), YARDSTICK_PEN)),
    ...own,
  ];
  const span = periods.spanOf(period, [...shown.series, ...fleet], params);
  const description = `Trend of ${measureName(measure)}`;
  const flags = flagsOf(incidents, changes);
  const chart = { description, lines, unit: measure.unit, span, flags, onZoom: periods.zoomTo };
  const particulars = [setting(measure, drawn.length > 1 ? overlay : ""), paths.label];
  return card(
    dotted(measureName(measure), el("span", "muted", particulars.filter(Boolean).join(", "))),
    el("div", "row", stretch(span), periods.zoomButtons(span)),
    trends.length
      ? [
          timeChart({ ...chart, height: 380 }),
          showMore("lines", drawn.length, siblings.length),
          failureChart(
            trends.map(({ series }, i) => [series, own[i]]),
            span,
          ),
          el("p", "muted small", explanationOf(trends)),
          el(
            "details",
            { "aria-label": "As a table" },
            el("summary", {}, "As a table"),
            pointTable(trends),
          ),
        ]
      : periods.nothingMeasured(measure),
  );
}

/** @param {HTMLElement} root @param {Awaited<ReturnType<typeof load>>} data */
export function render(root, { shown }) {
  if (!shown) return put(root, heading("Trends"), emptyCard("Nothing has been measured yet."));
  const { params, incidents, changes } = shown;
  const paths = choosePath(shown.series, params.path);
  const told = incidents.length
    ? portion("incidents", incidents, MOST_LISTED, incidentList)
    : empty("No incident.");
  put(
    root,
    heading("Trends", null, [markButton(params.nodes), downloadButton(shown, paths)]),
    controlsOf(shown, paths),
    chartCard(shown, paths),
    el(
      "div",
      "columns",
      card("Incidents in this period", null, told),
      card("Changes in this period", null, portion("changes", changes, MOST_LISTED, changeList)),
    ),
  );
}
