// One metric against message size: a line, and a column of numbers, for each way it was measured.

import { curveChart } from "../charts/curve.js";
import { pen } from "../charts/figure.js";
import { el } from "../lib/dom.js";
import { bytes, number, quantity } from "../lib/format.js";
import {
  distinction,
  facetsBut,
  groupBy,
  identity,
  measureOrder,
  quantityName,
} from "../lib/measures.js";
import { carried, currentRoute, toView } from "../lib/route.js";
import { link, table } from "./basics.js";
import { limitOf, showMore } from "./portion.js";

/** @import { Measure, Value } from "../types.js" */
/** @import { Column } from "./basics.js" */

/** @typedef {Measure & {median: Value, p10?: Value, p90?: Value}} Sized */

const MOST_LINES = 12;

/** @param {Sized[]} points of one check */
function waysOf(points) {
  const facets = facetsBut("metric", "bytes");
  const ways = groupBy([...points].sort(measureOrder), (point) => identity(point, facets));
  return [...ways.values()].map((members) => ({
    label: distinction(members[0], points, facets) || "median",
    members,
  }));
}

/** @param {Measure[]} points */
export function hasSizes(points) {
  return new Set(points.map((point) => point.bytes).filter(Boolean)).size > 1;
}

/** @param {Sized[]} points @param {number} height */
export function sizeChart(points, height) {
  const { check, metric, unit } = points[0];
  const ways = waysOf(points);
  const lines = ways.slice(0, limitOf("curves", MOST_LINES)).map(({ label, members }, i) => ({
    label,
    pen: pen(i),
    points: members.map((m) => ({ x: m.bytes ?? 0, y: m.median, low: m.p10, high: m.p90 })),
  }));
  const chart = curveChart({ description: `${check} ${metric} against size`, lines, unit, height });
  return [...chart, showMore("curves", lines.length, ways.length)];
}

/** A row for each size, and for each metric if there are several. @param {Sized[]} points */
export function sizeTable(points) {
  const ways = waysOf(points);
  const [{ check, metric }] = points;
  const { nodes } = currentRoute().params;
  const mixed = points.some((point) => point.metric !== metric);
  const rowOf = (/** @type {Sized} */ point) => `${quantityName(point)} ${point.unit}`;
  const rows = [...groupBy([...points].sort(measureOrder), rowOf).values()].map(([first]) => first);
  /** @param {number} way @param {Sized} row */
  const at = (way, row) => ways[way].members.find((m) => rowOf(m) === rowOf(row));

  /** @type {Column<Sized>[]} */
  const columns = ways.map(({ label }, way) => ({
    title: label.split(/(?<=,)( )/).map((part, i) => (i % 2 ? part : el("span", "nowrap", part))),
    style: "number",
    cell(row) {
      const point = at(way, row);
      return (
        point &&
        link(
          toView("trends", { ...carried(), nodes, measure: point.id }),
          quantity(point.median, point.unit),
        )
      );
    },
  }));
  if (ways.length === 2) {
    const cell = (/** @type {Sized} */ row) => {
      const [a, b] = [at(0, row)?.median, at(1, row)?.median];
      return a && b ? `${number(b / a)}×` : null;
    };
    columns.push({ title: "Ratio", style: "number", cell });
  }
  const name = (/** @type {Sized} */ row) =>
    mixed || row.bytes == null ? quantityName(row) : bytes(row.bytes);
  const label = mixed ? `${check} by metric` : `${check} ${metric} by size`;
  const title = mixed || rows[0].bytes == null ? "Measure" : "Size";
  return table(label, rows, [{ title, cell: name }, ...columns]);
}
