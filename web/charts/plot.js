// Lines with bands around them, drawn by uPlot. The time and curve charts add their own x axes.

import { number, quantity, unitLabel } from "../lib/format.js";
import { hideTooltip, showTooltip, stroke, themed } from "./figure.js";

/** @import { Pen } from "./figure.js" */

/**
 * @typedef {object} Point
 * @property {number} x
 * @property {number | null} y null breaks the line
 * @property {number | null} [low]
 * @property {number | null} [high]
 * @property {string} [note] for the tooltip
 */

/**
 * @typedef {object} Line
 * @property {string} label
 * @property {Pen} pen
 * @property {Point[]} points in the order of x
 * @property {boolean} [plain] marks no points
 */

/**
 * @typedef {object} Plot
 * @property {Line[]} lines
 * @property {string | null} unit
 * @property {number} height
 * @property {boolean} [logarithmic] by default, where the values differ tenfold
 * @property {(x: number) => string} nameX
 * @property {uPlot.Scale} scaleX
 * @property {uPlot.Axis} axisX
 * @property {(from: number, to: number) => void} [onDrag]
 * @property {(plot: uPlot) => void} [onReady]
 */

const COLUMNS_PER_LINE = 3;
// The axis spans at least this share of the value, so that noise does not look like news.
const LEAST_SPAN = 0.2;
const SPIKES_SHARE = 0.02;

/** Round values, about evenly spaced on a logarithmic axis.
 * @param {number} min @param {number} max @param {number} most */
export function logTicks(min, max, most) {
  const decades = Math.log10(max / min);
  const ladders = [
    [1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8],
    [1, 1.5, 2, 3, 5, 7],
    [1, 2, 5],
    [1, 3],
    [1],
  ];
  const steps = ladders.find((ladder) => ladder.length * decades <= most) ?? [1];
  const stride = Math.max(1, Math.ceil(decades / most));
  const ticks = [];
  for (let power = Math.floor(Math.log10(min)); 10 ** power <= max; power += stride) {
    ticks.push(...steps.map((step) => step * 10 ** power));
  }
  return ticks.filter((tick) => tick >= min && tick <= max);
}

/** What the axis must hold: every line, and the bands but for their rare spikes.
 * @param {Line[]} lines */
function valuesToHold(lines) {
  return lines.flatMap(({ points }) => {
    const edges = points.flatMap(({ low, high }) => [low, high]).filter((edge) => edge != null);
    const spikes = Math.floor(edges.length * SPIKES_SHARE);
    const kept = edges.sort((a, b) => a - b).slice(spikes, edges.length - spikes);
    return [...points.map(({ y }) => y).filter((y) => y != null), ...kept];
  });
}

/** @param {Plot} plot @returns {{scale: uPlot.Scale, axis: uPlot.Axis}} */
function verticalOf({ lines, logarithmic, height }) {
  const values = valuesToHold(lines);
  const [min, max] = values.length ? [Math.min(...values), Math.max(...values)] : [0, 1];
  /** @type {uPlot.Axis} */
  const axis = {
    values: (_, ticks) => ticks.map(number),
    filter: (_, ticks) => ticks,
    // Wide enough for a bandwidth, so that charts above one another share their time axis.
    size: 14 + 6.5 * Math.max("20,000".length, number(max * 1.2).length),
    space: height < 200 ? 24 : 32,
  };
  if (min > 0 && (logarithmic ?? max > min * 10)) {
    const margin = Math.max(1.2, (max / min) ** 0.06);
    axis.splits = () => logTicks(min / margin, max * margin, height / 36);
    return { scale: { distr: 3, range: () => [min / margin, max * margin] }, axis };
  }
  const margin = Math.max((max - min) * 0.1, (Math.abs(max) * LEAST_SPAN - max + min) / 2) || 1;
  const bottom = min < 0 ? min - margin : Math.max(0, min - margin);
  return { scale: { range: () => [bottom, max + margin] }, axis };
}

/** A line's points, or where they crowd only those that no neighbour joins.
 * @param {Line} line @returns {uPlot.Series.Points.Filter} */
function visiblePoints({ points, pen, plain }) {
  return (plot) => {
    const roomy = pen.dot || (!plain && points.length < plot.width / 24);
    const alone = (/** @type {number} */ i) => points[i - 1]?.y == null && points[i + 1]?.y == null;
    const shown = points.filter(({ y }, i) => y != null && (roomy || alone(i)));
    return shown.map(({ x }) => plot.valToIdx(x));
  };
}

/** The line, and the two edges of its band. @param {Line} line @returns {uPlot.Series[]} */
function seriesOf(line) {
  const colour = themed(line.pen.colour);
  const { dot } = line.pen;
  const fill = dot === "hollow" ? themed("card") : colour;
  const edge = { width: 0, stroke: colour, points: { show: false } };
  const main = {
    stroke: colour,
    width: dot ? 0 : 1.75,
    dash: line.pen.dash.map((length) => length * devicePixelRatio),
    points: { show: false, filter: visiblePoints(line), size: dot ? 8 : 5, width: 1.5, fill },
  };
  return [main, edge, edge];
}

/** @param {Line} line @returns {uPlot.AlignedData} */
function columnsOf({ points }) {
  return [
    points.map(({ x }) => x),
    points.map(({ y }) => y),
    points.map(({ y, high }) => high ?? y),
    points.map(({ y, low }) => low ?? y),
  ];
}

/** What each line holds near the pointer. @param {uPlot} chart @param {Plot} plot */
function describeCursor(chart, { lines, unit, nameX }) {
  const { left = -1, top = 0, idx } = chart.cursor;
  if (left < 0 || idx == null) return hideTooltip();
  const x = chart.data[0][idx];
  const pixelsOff = (/** @type {Point} */ point) =>
    Math.abs(chart.valToPos(point.x, "x") - chart.valToPos(x, "x"));
  const rows = lines.map((line) => {
    const near = line.points.filter((p) => (p.y != null || p.note) && pixelsOff(p) < 6);
    const [point] = near.sort((a, b) => pixelsOff(a) - pixelsOff(b));
    if (!point) return null;
    const { y, low, high, note } = point;
    const band = low != null && low !== high ? ` (${number(low)} to ${number(high)})` : "";
    return [stroke(line.pen), `${line.label}: ${quantity(y, unit)}${band}`, note && `, ${note}`];
  });
  const box = chart.over.getBoundingClientRect();
  showTooltip(box.left + left, box.top + top, [nameX(x), ...rows]);
}

/** @param {uPlot} chart @param {Plot} plot */
function labelUnit({ ctx }, { unit }) {
  ctx.save();
  ctx.font = `${11 * devicePixelRatio}px ${themed("sans")}`;
  ctx.fillStyle = themed("muted");
  ctx.textAlign = "left";
  ctx.textBaseline = "top";
  ctx.fillText(unitLabel(unit), 0, 2 * devicePixelRatio);
  ctx.restore();
}

/** @param {Plot} plot @returns {uPlot.Hooks.Arrays} */
function hooksOf(plot) {
  /** @param {uPlot} chart */
  function dragged(chart) {
    const { left, width } = chart.select;
    if (width > 4) plot.onDrag?.(chart.posToVal(left, "x"), chart.posToVal(left + width, "x"));
  }
  return {
    draw: [(chart) => labelUnit(chart, plot)],
    ready: [(chart) => plot.onReady?.(chart)],
    setCursor: [(chart) => describeCursor(chart, plot)],
    setSelect: [dragged],
  };
}

/** Returns the clean-up. @param {HTMLElement} frame @param {number} width @param {Plot} plot */
export function drawPlot(frame, width, plot) {
  const { lines, height } = plot;
  const vertical = verticalOf(plot);
  const axis = {
    stroke: themed("muted"),
    font: `11px ${themed("sans")}`,
    grid: { stroke: themed("grid"), width: 1 },
    ticks: { show: false },
  };
  /** @type {uPlot.Options} */
  const options = {
    width,
    height,
    padding: [22, 20, 0, 0],
    legend: { show: false },
    cursor: { y: false, points: { show: false }, drag: { x: !!plot.onDrag, setScale: false } },
    scales: { x: { time: false, ...plot.scaleX }, y: vertical.scale },
    axes: [
      { ...axis, size: 24, filter: (_, ticks) => ticks, ...plot.axisX },
      { ...axis, ...vertical.axis },
    ],
    series: [{}, ...lines.flatMap(seriesOf)],
    bands: lines.map((line, i) => ({
      series: [i * COLUMNS_PER_LINE + 2, i * COLUMNS_PER_LINE + 3],
      fill: `${themed(line.pen.colour)}2b`,
    })),
    hooks: hooksOf(plot),
  };
  // uPlot draws a moment later; the height is needed now, to keep the reader's place.
  frame.style.height = `${height}px`;
  const chart = new uPlot(options, uPlot.join(lines.map(columnsOf)), frame);
  return () => chart.destroy();
}
