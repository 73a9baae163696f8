// Values against time, with gaps left open and events flagged above.

import { el } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { withGaps } from "../lib/gaps.js";
import { groupBy, groupName } from "../lib/measures.js";
import {
  DAY_S,
  HOUR_S,
  clock,
  day,
  moment,
  now,
  seconds,
  wallClock,
  zoneName,
} from "../lib/time.js";
import { icon } from "../parts/icons.js";
import { YARDSTICK_PEN, figure, hideTooltip, legend, showTooltip, stroke } from "./figure.js";
import { drawPlot } from "./plot.js";

/** @import { Span, Series } from "../types.js" */
/** @import { Shape, Tone } from "../parts/icons.js" */
/** @import { Pen } from "./figure.js" */
/** @import { Line } from "./plot.js" */

/**
 * @typedef {object} Flag
 * @property {number} time_s
 * @property {number} [until_s] of what lasts
 * @property {Shape} shape
 * @property {Tone} tone
 * @property {string} kind for the legend
 * @property {string} text
 * @property {string} href
 */

const FLAG_PIXELS = 30;
const TICK_STEPS_S = [
  ...[5, 10, 30, 60, 120, 300, 600, 1800],
  ...[1, 3, 6, 12].map((hours) => hours * HOUR_S),
  ...[1, 2, 4, 7, 14].map((days) => days * DAY_S),
];

/** Each period at its middle. At its start, a step would seem to come before its cause.
 * @param {Series | undefined} series */
function periodsOf(series) {
  if (!series) return [];
  const middle = (/** @type {number} */ start_s) =>
    (start_s + Math.min(start_s + series.step_s, Math.max(start_s, now()))) / 2;
  return series.points.map((point) => ({ ...point, x: middle(seconds(point.time)) }));
}

/** @param {Series | undefined} series @param {string} label @param {Pen} pen @returns {Line} */
export function trendLine(series, label, pen) {
  const points = periodsOf(series).map((point) => ({
    x: point.x,
    y: point.median,
    low: point.p10,
    high: point.p90,
    note:
      count(point.count, "sample") +
      (series?.sampled ? " read" : "") +
      (point.failed ? `, ${point.failed} failed` : ""),
  }));
  return { label, pen, points: withGaps(points) };
}

/** A whole group, for a few of its nodes to be held against. @param {Series} series */
export function peersLine(series) {
  return trendLine(series, `${groupName(series.group)}: median, 10% to 90%`, YARDSTICK_PEN);
}

/** For a line in front of its peers' band, where a second band would be mud. @param {Line} line */
export function withoutBand(line) {
  return { ...line, points: line.points.map(({ x, y, note }) => ({ x, y, note })) };
}

/** The share of launches that failed, which a median cannot show. Null if none did.
 * @param {[Series | undefined, Line][]} trends each with its line @param {Span} span */
export function failureChart(trends, span) {
  const lines = trends
    .filter(([series]) => series?.points.some(({ failed }) => failed))
    .map(([series, { label, pen }]) => {
      const points = periodsOf(series).map((point) => ({
        x: point.x,
        y: (100 * point.failed) / (point.count + point.failed),
      }));
      return { label: `failed launches: ${label}`, pen, points: withGaps(points) };
    });
  const description = "Share of launches that failed";
  return lines.length > 0 && timeChart({ description, lines, unit: "%", span, height: 130 });
}

/** Ticks on round times of the chosen zone. @param {Span} span @param {number} most */
function timeTicks([from_s, to_s], most) {
  const least_s = (to_s - from_s) / most;
  const step_s = TICK_STEPS_S.find((step) => step >= least_s);
  const offset = (/** @type {number} */ time_s) => seconds(`${wallClock(time_s)}Z`) - time_s;
  const ticks = [];
  if (step_s) {
    const first = Math.ceil((from_s + offset(from_s)) / step_s) * step_s;
    for (let wall = first; wall - offset(wall) <= to_s; wall += step_s) ticks.push(wall);
  } else {
    const months = Math.ceil(least_s / (30 * DAY_S));
    const year = Math.max(100, new Date(from_s * 1000).getUTCFullYear());
    for (let i = 0; Date.UTC(year, i) / 1000 <= to_s; i += months)
      ticks.push(Date.UTC(year, i) / 1000);
  }
  return ticks.map((wall) => wall - offset(wall)).filter((tick) => tick >= from_s && tick <= to_s);
}

/** @param {number[]} ticks */
function tickLabels(ticks) {
  const exact = ticks[1] - ticks[0] < 60;
  return ticks.map((tick) => (clock(tick, true) === "00:00:00" ? day(tick) : clock(tick, exact)));
}

/** One link for flags that would overlap, after the gravest. @param {Flag[]} flags
 * @param {number} left */
function flagLink(flags, left) {
  const lines = flags.slice(0, 6).map(({ time_s, text }) => `${moment(time_s)}: ${text}`);
  const show = () => {
    const box = anchor.getBoundingClientRect();
    showTooltip(box.left, box.bottom, [...lines, flags.length > lines.length && "…"]);
  };
  const { href, tone, shape } = flags[0];
  const anchor = el(
    "a",
    {
      href,
      class: `flag ${tone}`,
      style: { left: `${left}px` },
      "aria-label": (flags.length > 1 ? `${flags.length} events: ` : "") + lines.join("; "),
      onpointerenter: show,
      onfocus: show,
      onpointerleave: hideTooltip,
      onblur: hideTooltip,
      // Or the plot below would show its own tooltip, and start a drag.
      onmousemove: (/** @type {Event} */ event) => event.stopPropagation(),
    },
    icon(shape),
    flags.length > 1 && flags.length,
  );
  return anchor;
}

/** @param {uPlot} chart @param {Flag[]} flags @param {Span} span */
function placeFlags(chart, flags, [from_s, to_s]) {
  const pixel = (/** @type {number} */ time_s) =>
    chart.valToPos(Math.min(Math.max(time_s, from_s), to_s), "x");
  let last = -Infinity;
  const places = flags.map((flag) => pixel(flag.time_s)).sort((a, b) => a - b);
  const anchors = places.filter((place) => place - last >= FLAG_PIXELS && ((last = place), true));
  const anchorOf = (/** @type {Flag} */ flag) =>
    anchors.filter((place) => place <= pixel(flag.time_s)).at(-1) ?? 0;

  for (const [left, group] of groupBy(flags, anchorOf)) chart.over.append(flagLink(group, left));
  // Several shades on top of each other would bury the chart.
  const shaded = flags.filter(({ until_s }) => until_s).length === 1;
  for (const { time_s, until_s, tone } of flags) {
    const left = `${pixel(time_s)}px`;
    chart.over.append(el("div", { class: `rule ${tone}`, style: { left } }));
    if (!until_s || !shaded) continue;
    const width = `${pixel(until_s) - pixel(time_s)}px`;
    chart.over.append(el("div", { class: `rule span ${tone}`, style: { left, width } }));
  }
}

/**
 * @param {object} chart
 * @param {string} chart.description
 * @param {Line[]} chart.lines
 * @param {string | null} chart.unit
 * @param {Span} chart.span
 * @param {number} chart.height
 * @param {Flag[]} [chart.flags] the gravest first
 * @param {(span: Span) => void} [chart.onZoom]
 * @param {boolean} [chart.bare] without a legend
 */
export function timeChart({ description, lines, unit, span, height, flags = [], onZoom, bare }) {
  const visible = flags.filter((f) => (f.until_s ?? f.time_s) >= span[0] && f.time_s <= span[1]);
  const drawing = figure(description, (frame, width) =>
    drawPlot(frame, width, {
      lines,
      unit,
      height,
      nameX: (time_s) => `${moment(time_s, span[1] - span[0] < DAY_S)} ${zoneName()}`,
      scaleX: { range: () => span },
      axisX: { splits: () => timeTicks(span, width / 75), values: (_, ticks) => tickLabels(ticks) },
      onDrag: onZoom && ((from_s, to_s) => onZoom([from_s, to_s])),
      onReady: (chart) => placeFlags(chart, visible, span),
    }),
  );
  if (bare) return [drawing];
  const kinds = [...groupBy(visible, (flag) => flag.kind).values()].map(([flag]) => [
    el("span", `toned ${flag.tone}`, icon(flag.shape)),
    flag.kind,
  ]);
  return [drawing, legend([...lines.map((line) => [stroke(line.pen), line.label]), ...kinds])];
}
