// Naming measures, and finding one's way among hundreds of them.

import { ApiError } from "../api.js";
import { bytes, count, unitLabel, words } from "./format.js";
import { naturalOrder } from "./hostlist.js";

/** @import { Measure } from "../types.js" */

/** @typedef {{key: string, title: string, label: (measure: Measure) => string}} Facet */

/** @param {Measure} measure */
function shapeOf({ node_count, ranks, threads }) {
  const parts = [
    node_count && count(node_count, "node"),
    ranks && count(ranks, "rank"),
    threads && threads > 1 && count(threads, "thread"),
  ];
  return parts.filter(Boolean).join(", ");
}

/** The ways in which measures differ, the widest first. @type {Facet[]} */
export const FACETS = [
  { key: "check", title: "Check", label: (m) => m.check },
  { key: "metric", title: "Metric", label: (m) => m.metric },
  { key: "unit", title: "Unit", label: (m) => unitLabel(m.unit) },
  { key: "bytes", title: "Size", label: (m) => (m.bytes == null ? "" : bytes(m.bytes)) },
  { key: "stack", title: "Stack", label: (m) => m.stack ?? "" },
  { key: "variant", title: "Variant", label: (m) => m.variant ?? "" },
  { key: "rail", title: "Rail", label: (m) => m.rail ?? "" },
  { key: "shape", title: "Shape", label: shapeOf },
];

/** A metric's unit goes with it. @param {string[]} keys */
export function facetsBut(...keys) {
  return FACETS.filter(({ key }) => !keys.includes(key === "unit" ? "metric" : key));
}

/** @param {Measure} measure @param {Facet[]} facets */
export function identity(measure, facets) {
  return facets.map((facet) => facet.label(measure)).join("\n");
}

/** @param {Measure} a @param {Measure} b */
export function measureOrder(a, b) {
  // What is turned off is the yardstick, so "shm-on" goes before "shm-off".
  const name = (/** @type {Measure} */ m) => identity(m, FACETS).replaceAll("-off", "-on~");
  return (
    naturalOrder(a.check, b.check) ||
    naturalOrder(a.metric, b.metric) ||
    (a.bytes ?? 0) - (b.bytes ?? 0) ||
    naturalOrder(name(a), name(b))
  );
}

/**
 * Map.groupBy, which the browsers of old systems lack.
 * @template Item, Key
 * @param {Item[]} items
 * @param {(item: Item) => Key} keyOf
 */
export function groupBy(items, keyOf) {
  /** @type {Map<Key, Item[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** @param {string | null | undefined} group of a series or a comparison */
export function groupName(group) {
  if (!group) return "all nodes";
  return group === "(mixed)" ? "between groups" : `group ${group}`;
}

/** "8 B latency". @param {Pick<Measure, "metric" | "bytes">} measure */
export function quantityName(measure) {
  const metric = words(measure.metric);
  return measure.bytes == null ? metric : `${bytes(measure.bytes)} ${metric}`;
}

/** "pairs: 8 B latency". @param {Measure} measure */
export function measureName(measure) {
  return `${measure.check}: ${quantityName(measure)}`;
}

/** "openmpi, shm-off, 2 ranks". @param {Measure} measure @param {string[]} omitted facets */
export function setting(measure, ...omitted) {
  if (measure.stack === "default") omitted.push("stack");
  const facets = facetsBut("check", "metric", "bytes", ...omitted);
  return identity(measure, facets).split("\n").filter(Boolean).join(", ");
}

/**
 * What tells a measure from the others in a set, or "".
 * @param {Measure} measure
 * @param {Measure[]} set
 * @param {Facet[]} facets
 */
export function distinction(measure, set, facets) {
  const differing = facets.filter(({ label }) => set.some((m) => label(m) !== label(measure)));
  return identity(measure, differing).split("\n").filter(Boolean).join(", ");
}

/**
 * One measure for each value that the facet can take without changing a wider one: the one most
 * like `chosen`.
 * @template {Measure} M
 * @param {M[]} measures
 * @param {Measure} chosen
 * @param {Facet} facet
 */
export function choicesOf(measures, chosen, facet) {
  const wider = FACETS.slice(0, FACETS.indexOf(facet));
  const likeness = (/** @type {Measure} */ measure) =>
    FACETS.reduce((sum, { label }) => sum * 2 + Number(label(measure) === label(chosen)), 0);
  const candidates = measures.filter((m) => identity(m, wider) === identity(chosen, wider));
  return [...groupBy(candidates, facet.label).values()]
    .map((group) => group.reduce((best, m) => (likeness(m) > likeness(best) ? m : best)))
    .sort(measureOrder);
}

/**
 * The measures that differ from `chosen` in one facet at most.
 * @template {Measure} M
 * @param {M[]} measures
 * @param {Measure} chosen
 * @param {string} key
 */
export function siblingsOf(measures, chosen, key) {
  const rest = facetsBut(key);
  return measures.filter((m) => identity(m, rest) === identity(chosen, rest)).sort(measureOrder);
}

/** An order in which what tells most about a fabric comes first.
 * @param {Measure & {headline?: boolean}} a @param {Measure & {headline?: boolean}} b */
export function prominence(a, b) {
  /** @param {Measure & {headline?: boolean}} measure */
  const merit = ({ headline, check, metric }) =>
    4 * Number(!!headline) +
    2 * Number(check === "pairs") +
    Number(/^latency$|total$/.test(metric));
  return merit(b) - merit(a);
}

/** When any of them was first taken. @param {{first: string}[]} measures */
export function firstOf(measures) {
  return measures.map(({ first }) => first).sort()[0];
}

/** When any of them was last taken. @param {{last: string | null}[]} measures */
export function lastOf(measures) {
  return measures
    .flatMap(({ last }) => last ?? [])
    .sort()
    .at(-1);
}

/**
 * The measure that an address names, or else the one to show first. Throws if it is unknown.
 * @template {Measure & {headline?: boolean}} M
 * @param {M[]} measures
 * @param {string | undefined} id
 * @returns {M | undefined}
 */
export function chooseMeasure(measures, id) {
  if (!id) return [...measures].sort(prominence)[0];
  const named = measures.find((measure) => String(measure.id) === id);
  if (!named) throw new ApiError(`there is no measure ${id} to show here`, 404);
  return named;
}

/**
 * How much worse a change makes things, so that half the bandwidth equals twice the latency.
 * @param {number} change new/old - 1
 * @param {Pick<Measure, "better">} measure
 */
export function harm(change, { better }) {
  return better === "higher" ? 1 / (1 + change) - 1 : change;
}
