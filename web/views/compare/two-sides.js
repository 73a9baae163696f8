// B judged against A: a verdict for each measure, the curves, their ratio, and the launches.

import { asRefusal, get } from "../../api.js";
import { curveChart } from "../../charts/curve.js";
import { YARDSTICK_PEN, pen } from "../../charts/figure.js";
import { dotted, el } from "../../lib/dom.js";
import { change, percent, quantity, words } from "../../lib/format.js";
import * as names from "../../lib/measures.js";
import { adjust, toSame } from "../../lib/route.js";
import { iso, seconds, stretchOf } from "../../lib/time.js";
import {
  badge,
  banner,
  card,
  emptyCard,
  link,
  prose,
  table,
  tiles,
  unbroken,
} from "../../parts/basics.js";
import { measurePicker, select } from "../../parts/controls.js";
import { nodesLink } from "../../parts/events.js";
import { icon } from "../../parts/icons.js";
import { pathName } from "../../parts/paths.js";
import { hasSizes } from "../../parts/sizes.js";
import { launchesCard } from "./launches.js";
import { operandsOf } from "./operands.js";

/** @import { Line } from "../../charts/plot.js" */
/** @import { Route } from "../../lib/route.js" */
/** @import { Tone } from "../../parts/icons.js" */
/** @import { Operands } from "./operands.js" */
/** @import { Answers, Comparison, DifferingFact, Listed } from "../../types.js" */

/** @type {Record<string, Tone>} */
const TONES = { worse: "critical", better: "ok", changed: "info" };

/** @param {string} setting @param {Comparison} row */
const withCohort = (setting, { group, path }) =>
  [setting, group && names.groupName(group), pathName(path)].filter(Boolean).join(", ");

/** "variant:shm-on" is "shm-on". @param {string} operand */
const sideName = (operand) => operand.replace(/^(variant|stack|nodes|time|group|fact):/, "");

/** @param {Comparison[]} rows */
function mostChanged(rows) {
  const size = (/** @type {Comparison} */ row) =>
    (row.verdict in TONES ? 100 : 0) + Math.abs(Math.log(row.ratio ?? 1));
  return [...rows].sort((x, y) => size(y) - size(x)).at(0);
}

/** @param {Route["params"]} params @param {Listed[]} measures */
export async function load(params, measures) {
  const operands = await operandsOf(params, measures);
  const checks = [...new Set(measures.map((measure) => measure.check))].sort();
  const { check, group, path } = params;
  const reply =
    operands.question && (await get("compare", { ...operands.question, check }).catch(asRefusal));
  const answer = typeof reply === "object" ? reply : undefined;
  const rows = answer?.rows ?? [];
  const named = rows.filter(({ id }) => String(id) === params.measure);
  const chosen =
    named.find((row) => (row.group ?? undefined) === group && (row.path ?? undefined) === path) ??
    mostChanged(named.length ? named : rows);
  const distributions = await Promise.all(
    chosen ? questionsOf(chosen, operands).map((question) => get("distribution", question)) : [],
  );
  const hint = typeof reply === "string" ? reply : (answer?.summary ?? operands.hint);
  return { params, operands, checks, answer, hint, chosen, distributions };
}

/** The samples of each side of a row, and no others.
 * @param {Comparison} row @param {Operands} operands */
function questionsOf(row, operands) {
  const { id, group, path } = row;
  const sides = operands.samples(row).map((which, i) => {
    const { since, until } = i ? row.b : row.a;
    // The times are cut to the second.
    return { measure: id, group, path, since, until: iso(seconds(until) + 1), ...which };
  });
  return sides.every(({ since }) => since) ? sides : [];
}

/** @param {Answers["compare"]} answer */
function verdictOf(answer) {
  const tone = TONES[answer.verdict] ?? "unknown";
  const sides = /** @type {const} */ (["a", "b"]).map((side) => {
    const { since, until } = answer.periods[side];
    const period = since && until && stretchOf(since, until);
    return el("p", "small", dotted(`${side.toUpperCase()} is ${sideName(answer[side])}`, period));
  });
  const notes = answer.notes.map((note) =>
    el("li", "unknown", icon("info"), el("span", "sentence", prose(note))),
  );
  return [
    banner(tone, el("h2", {}, answer.summary), sides),
    notes.length > 0 && el("section", "card", el("ul", "items", notes)),
  ];
}

/** @param {Comparison} row @param {number} reach of the axis to each side, as a logarithm */
function intervalBar({ ratio, low, high, verdict }, reach) {
  if (!ratio) return null;
  const at = (/** @type {number} */ value) =>
    50 + 47 * Math.max(-1, Math.min(1, Math.log(value) / reach));
  const [left, right] = [at(low ?? ratio), at(high ?? ratio)];
  return el(
    "div",
    `interval ${TONES[verdict] ?? "unknown"}`,
    el("span", { style: { left: `${left}%`, width: `${right - left}%` } }),
    el("span", { style: { left: `${at(ratio)}%` } }),
  );
}

/** @param {Comparison[]} rows @param {string} compared the facet that differs between the sides */
function verdictTable(rows, compared) {
  const reach = 1.3 * Math.max(0.1, ...rows.map(({ ratio }) => Math.abs(Math.log(ratio || 1))));
  const facets = names.facetsBut("check", "metric", "bytes", compared);
  /** @param {Comparison} row */
  function failures({ a, b }) {
    const shares = [a.failed_share, b.failed_share];
    const text = `failed ${shares.map((share) => (share == null ? "unknown" : percent(share))).join(" → ")}`;
    return shares.some(Boolean) && el("div", "muted small", unbroken(text, /(\S+ → \S+)/));
  }
  /** @param {Comparison} row */
  const interval = ({ low, high }) =>
    low != null && high != null && `${change(low - 1)} to ${change(high - 1)}`;
  /** @param {Comparison} row */
  function nameOf(row) {
    const alike = rows.filter(({ check, metric }) => check === row.check && metric === row.metric);
    return [
      link(toSame({ measure: row.id, group: row.group, path: row.path }), names.measureName(row)),
      " ",
      el("span", "muted small", withCohort(names.distinction(row, alike, facets), row)),
    ];
  }
  const order = [...Object.keys(TONES), "no_change", "too_little_data"];
  const worstFirst = [...rows].sort((x, y) => order.indexOf(x.verdict) - order.indexOf(y.verdict));
  return table("Verdict for each measure", worstFirst, [
    { title: "Measure", cell: nameOf },
    { title: "A", cell: (row) => quantity(row.a.median, row.unit), style: "number wide-only" },
    { title: "B", cell: (row) => quantity(row.b.median, row.unit), style: "number wide-only" },
    {
      title: "Change",
      cell: (row) => [el("strong", {}, change(row.change)), failures(row)],
      style: "number",
    },
    { title: "95% interval", cell: interval, style: "number wide-only" },
    { title: "Lower · higher", cell: (row) => intervalBar(row, reach), style: "wide-only centred" },
    {
      title: "Verdict",
      cell: ({ verdict }) =>
        verdict in TONES
          ? badge(TONES[verdict], verdict)
          : el("span", "muted nowrap", words(verdict)),
    },
  ]);
}

/** @param {Comparison[]} rows of one curve @param {Answers["compare"]} answer @param {string} compared */
function curveCards(rows, answer, compared) {
  const { check, metric, unit } = rows[0];
  const sides = /** @type {const} */ (["a", "b"]).map((side, i) => ({
    label: sideName(answer[side]),
    pen: pen(i),
    points: rows.map((row) => ({
      x: row.bytes ?? 0,
      y: row[side].median,
      low: row[side].p10,
      high: row[side].p90,
    })),
  }));
  const ratios = rows.map(({ bytes, ratio, low, high }) => ({
    x: bytes ?? 0,
    y: ratio,
    low,
    high,
  }));
  /** @type {Line[]} */
  const ratioLines = [
    { label: "B over A, with its 95% interval", pen: { ...pen(2), dash: [] }, points: ratios },
    {
      label: "no change",
      pen: YARDSTICK_PEN,
      points: ratios.map(({ x }) => ({ x, y: 1 })),
      plain: true,
    },
  ];
  const description = `${check}: ${metric} against size`;
  return card(
    description,
    withCohort(names.setting(rows[0], compared), rows[0]),
    curveChart({ description, lines: sides, unit, height: 220 }),
    curveChart({
      description: `Ratio of ${description}`,
      lines: ratioLines,
      unit: "×",
      height: 140,
    }),
  );
}

/** @param {DifferingFact[]} facts */
function factsCard(facts) {
  const list = table("Facts that differ", facts, [
    { title: "Fact", cell: ({ fact }) => fact },
    { title: "A", cell: ({ a }) => a, style: "long" },
    { title: "B", cell: ({ b }) => b, style: "long" },
    { title: "Nodes", cell: ({ nodes }) => nodesLink(nodes), style: "wide-only", optional: true },
  ]);
  return facts.length > 0 && card("What else differs", null, list);
}

/** @param {Awaited<ReturnType<typeof load>>} data */
export function sections({ params, operands, checks, answer, hint, chosen, distributions }) {
  const checkPicker = select("Check", [["", "all"], ...checks], params.check, (check) =>
    adjust({ check }),
  );
  const controls = el("div", "controls", [operands.controls()].flat(), checkPicker);
  if (!answer || !chosen) {
    return [controls, emptyCard(prose(hint))];
  }
  const compared = params.by ?? "";
  const rows = [...answer.rows].sort(names.measureOrder);
  const facets = names.facetsBut("bytes");
  const curves = [
    ...names.groupBy(rows, (row) => withCohort(names.identity(row, facets), row)).values(),
  ];
  const charts = curves.filter(hasSizes).map((curve) => curveCards(curve, answer, compared));
  const sides = distributions.map((distribution, i) => ({
    label: sideName(i ? answer.b : answer.a),
    distribution,
  }));
  return [
    controls,
    verdictOf(answer),
    card("Measure by measure", "Each launch counts once", verdictTable(rows, compared)),
    factsCard(answer.facts),
    tiles("wide", charts),
    sides.length > 0 &&
      launchesCard(chosen, sides, [
        measurePicker(rows, chosen),
        el("span", "muted", withCohort("", chosen)),
      ]),
  ];
}
