// Everything that one check measured, with its variants and stacks in the same charts.

import { ApiError, get } from "../../api.js";
import { el } from "../../lib/dom.js";
import { capital, words } from "../../lib/format.js";
import { folded } from "../../lib/hostlist.js";
import * as names from "../../lib/measures.js";
import { adjust } from "../../lib/route.js";
import { card, tiles } from "../../parts/basics.js";
import { measurePicker, select, textParam } from "../../parts/controls.js";
import { choosePath } from "../../parts/paths.js";
import { nothingMeasured, periodOf, periodPicker, periodText } from "../../parts/period.js";
import { limitOf, showMore } from "../../parts/portion.js";
import { hasSizes, sizeChart, sizeTable } from "../../parts/sizes.js";
import { launchesCard } from "./launches.js";
import { overlapCard, phaseOf } from "./overlap.js";
import { scalingCard } from "./scaling.js";

/** @import { Route } from "../../lib/route.js" */
/** @import { CurvePoint, Listed } from "../../types.js" */

const PERIOD = "7d";
const MOST_DISTRIBUTIONS = 6;

/** @param {Route["params"]} params @param {Listed[]} measures */
export async function load(params, measures) {
  const byCheck = names.groupBy([...measures].sort(names.measureOrder), (measure) => measure.check);
  const checks = [...byCheck.keys()];
  const withCurves = checks.find((each) => byCheck.get(each)?.some((m) => m.variant && m.bytes));
  const named = params.measure ? names.chooseMeasure(measures, params.measure) : undefined;
  const check = params.check ?? named?.check ?? withCurves ?? checks[0];
  const own = byCheck.get(check);
  if (!own) throw new ApiError(`no check named ${check} has samples`, 404);
  const measure = names.chooseMeasure(own, params.measure) ?? own[0];

  const period = periodOf(params, PERIOD, names.lastOf(own));
  // Without a start, the daemon would take the latest week.
  const since = period.since ?? names.firstOf(own);
  // Unlike hardware and paths are not pooled, so the samples are those of one cohort.
  const asked = { ...period, since, nodes: params.nodes };
  const { series } = await get("trend", { ...asked, measure: measure.id, apart: true, points: 2 });
  // A scaling curve takes longer paths as it grows.
  const scales = own.some(({ node_count }) => node_count !== measure.node_count);
  const paths = choosePath(scales ? [] : series, params.path);
  const groups = [...new Set(series.flatMap((each) => each.group ?? []))];
  const group = groups.find((each) => each === params.group) ?? groups.at(0);
  const filter = { ...asked, group: groups.length > 1 && group, path: paths.label && paths.path };
  const facets = names.facetsBut("variant", "stack");
  const siblings = own.filter((m) => names.identity(m, facets) === names.identity(measure, facets));
  const [{ points }, sides] = await Promise.all([
    get("curves", { check, ...filter }),
    Promise.all(
      siblings.slice(0, limitOf("histograms", MOST_DISTRIBUTIONS)).map(async (sibling) => ({
        label: names.distinction(sibling, siblings, names.FACETS) || "all launches",
        distribution: await get("distribution", { measure: sibling.id, ...filter }),
      })),
    ),
  ]);
  const choice = { params, period, checks, check, own, measure, paths, groups, group };
  return { ...choice, points, sides, siblings };
}

/** Charts for the metrics that make a curve, and one table for the rest.
 * @param {CurvePoint[]} points @param {string} covered which samples */
function metricCards(points, covered) {
  /** @type {CurvePoint[]} */
  const rest = [];
  const charts = [
    ...names.groupBy(points, ({ metric, unit }) => `${metric} ${unit}`).values(),
  ].flatMap((members) => {
    const name = capital(words(members[0].metric));
    if (hasSizes(members) && members.length > 2) {
      return [
        card(`${name} against size`, `median, 10% to 90% · ${covered}`, sizeChart(members, 300)),
        card(name, `median · ${covered}`, el("div", "beside-chart", sizeTable(members))),
      ];
    }
    const scaling = scalingCard(members);
    if (!scaling) rest.push(...members);
    return scaling ?? [];
  });
  return [tiles("wide", charts), rest.length > 0 && card("Medians", covered, sizeTable(rest))];
}

/** @param {Awaited<ReturnType<typeof load>>} data */
export function sections(data) {
  const { params, period, checks, check, own, measure, paths, groups, group } = data;
  const { points, sides, siblings } = data;
  const whose = [params.nodes && folded(params.nodes), groups.length > 1 && names.groupName(group)];
  const covered = [...whose, paths.label, periodText(period)].filter(Boolean).join(", ");
  const extent = { first: names.firstOf(own), last: names.lastOf(own) ?? "" };
  const unphased = points.filter(
    (point) => phaseOf(point.metric) < 0 || /^(weak|strong)_/.test(point.metric),
  );
  return [
    el(
      "div",
      "controls",
      select("Check", checks, check, (value) => adjust({ check: value, measure: null })),
      groups.length > 1 && select("Group", groups, group, (value) => adjust({ group: value })),
      paths.picker(),
      textParam("Nodes", "nodes", params.nodes, "all"),
      periodPicker(period),
    ),
    overlapCard(points.filter((point) => !unphased.includes(point))),
    points.length ? metricCards(unphased, covered) : el("div", "card", nothingMeasured(extent)),
    launchesCard(measure, sides, measurePicker(own, measure, ["check", "variant", "stack"])),
    showMore("histograms", sides.length, siblings.length),
  ];
}
