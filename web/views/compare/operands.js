// The two sides of a comparison: what the address says, sensible defaults, and their controls.

import { naturalOrder } from "../../lib/hostlist.js";
import { siblingsOf } from "../../lib/measures.js";
import { adjust } from "../../lib/route.js";
import { fromTyped, toTyped, zoneName } from "../../lib/time.js";
import { deleteMarkButton, loadMarks } from "../../parts/actions.js";
import { select, textParam, timeParam } from "../../parts/controls.js";

/** @import { Child } from "../../lib/dom.js" */
/** @import { Params, Route } from "../../lib/route.js" */
/** @import { Listed, Measure } from "../../types.js" */

/**
 * @typedef {object} Operands
 * @property {Params} [question] for `compare`; absent until there are two sides
 * @property {string} hint what is lacking then
 * @property {() => Child} controls
 * @property {(measure: Measure) => Params[]} samples what tells each side's samples from the other's,
 *   but for their period; none where `distribution` cannot
 */

/** @typedef {(params: Route["params"], measures: Listed[]) => Operands | Promise<Operands>} Kind */

/** @param {Route["params"]} params */
const periodIn = ({ since, until }) => ({ since: since === "all" ? "1990-01-01" : since, until });

/** @param {Route["params"]} params */
const periodControls = (params) => [
  timeParam("From", "since", params, "the latest week of both"),
  timeParam("To", "until", params, "now"),
];

/** @param {"variant" | "stack"} key @returns {Kind} */
function named(key) {
  return (params, measures) => {
    /** @param {Measure[]} some */
    const valuesOf = (some) => [...new Set(some.flatMap((measure) => measure[key] ?? []))];
    const alternatives = (/** @type {Measure} */ measure) => siblingsOf(measures, measure, key);
    const values = valuesOf(measures).sort(naturalOrder);
    const first = measures.find(
      (m) => (!params.a || m[key] === params.a) && alternatives(m).length > 1,
    );
    const a = params.a ?? first?.[key];
    const b = params.b ?? valuesOf(first ? alternatives(first) : []).find((value) => value !== a);
    /** @param {"a" | "b"} side @param {string | null | undefined} chosen */
    const list = (side, chosen) =>
      select(side.toUpperCase(), values, chosen ?? "", (value) => adjust({ [side]: value }));
    return {
      question:
        a && b
          ? { a: `${key}:${a}`, b: `${key}:${b}`, nodes: params.nodes, ...periodIn(params) }
          : undefined,
      hint: `No measure has been taken with two ${key}s.`,
      controls: () => values.length > 1 && [list("a", a), list("b", b), ...periodControls(params)],
      samples: (measure) =>
        [a, b].map((value) => ({
          measure: (alternatives(measure).find((m) => m[key] === value) ?? measure).id,
          nodes: params.nodes,
        })),
    };
  };
}

/** @param {"a" | "b"} side @param {string} period as FROM..TO */
function periodField(side, period) {
  /** @param {string} text @param {(time: string, isEnd: boolean) => string} convert */
  const eachEnd = (text, convert) =>
    text
      .split("..")
      .map((time, i) => convert(time.trim(), i > 0))
      .join("..");
  const label = `${side.toUpperCase()}: from..to (${zoneName()})`;
  return textParam(label, side, eachEnd(period, toTyped), "14d..7d", (text) =>
    eachEnd(text, fromTyped),
  );
}

/** @type {Kind} */
function periods({ a = "14d..7d", b = "7d..now", nodes }) {
  return {
    question: { a: `time:${a}`, b: `time:${b}`, nodes },
    hint: "",
    controls: () => [
      periodField("a", a),
      periodField("b", b),
      textParam("Nodes", "nodes", nodes, "all"),
    ],
    samples: () => [{ nodes }, { nodes }],
  };
}

/**
 * @param {"nodes" | "group" | "fact"} key
 * @param {string} hint
 * @param {[a: string, b: string]} examples
 * @returns {Kind}
 */
function typed(key, hint, examples) {
  return ({ a, b, ...params }) => ({
    question: a && b ? { a: `${key}:${a}`, b: `${key}:${b}`, ...periodIn(params) } : undefined,
    hint,
    controls: () => [
      textParam("A", "a", a, examples[0]),
      textParam("B", "b", b, examples[1]),
      ...periodControls(params),
    ],
    samples: () => (key === "fact" ? [] : [{ [key]: a }, { [key]: b }]),
  });
}

/** @param {Route["params"]} params @returns {Promise<Operands>} */
async function aroundMark(params) {
  const marks = await loadMarks();
  const id = params.mark ?? marks[0]?.id;
  const mark = marks.find((each) => String(each.id) === String(id));
  /** @type {[string, string][]} */
  const options = marks.map((each) => [String(each.id), each.label]);
  return {
    question: id ? { a: `mark:${id}` } : undefined,
    hint: "There is no mark yet. Add one when you change something, and compare its two sides here.",
    controls: () => [
      marks.length > 0 && select("Mark", options, String(id), (value) => adjust({ mark: value })),
      mark && deleteMarkButton(mark),
    ],
    samples: () => (mark ? [{ nodes: mark.nodes }, { nodes: mark.nodes }] : []),
  };
}

/** @type {Map<string | undefined, Kind>} */
const KINDS = new Map([
  ["variant", named("variant")],
  ["stack", named("stack")],
  ["nodes", typed("nodes", "Give two hostlists.", ["cn[001-016]", "cn[017-032]"])],
  ["group", typed("group", "Give the names of two groups.", ["cpu", "gpu"])],
  ["fact", typed("fact", "Give a fact with each of two values.", ["kernel=5.14", "kernel=6.1"])],
  ["mark", aroundMark],
]);

/** @type {Kind} */
export function operandsOf(params, measures) {
  return (KINDS.get(params.by) ?? periods)(params, measures);
}
