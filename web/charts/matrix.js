// Every measured pair. Nodes are ordered by switch, so a bad node is a cross and a bad switch a band.

import { el } from "../lib/dom.js";
import { change, count, quantity } from "../lib/format.js";
import { withCursor } from "./cursor.js";
import { createCanvas, figure, themed } from "./figure.js";
import { LOOKS, cellPainter, heatLegend, lookOf } from "./heat.js";

/** @import { Matrix, Measure } from "../types.js" */
/** @import { Look } from "./heat.js" */

const MARGIN = 88;
const LARGEST_PITCH = 28;
const LARGEST_SIDE = 780;
const LABEL_HEIGHT = 12;
const OVERHANG = LABEL_HEIGHT / 2; // of the last label

/** Names the rows and columns, or where they are too fine the switches, and rules between those.
 * @param {CanvasRenderingContext2D} context @param {Matrix} matrix @param {number} pitch */
function drawAxes(context, { names, switches, by }, pitch) {
  const side = names.length * pitch;
  const eachRow = by !== "node" || pitch >= LABEL_HEIGHT || !switches.some(Boolean);
  const [muted, line] = [themed("muted"), themed("edge")];
  const spacing = by === "block" ? 2 * LABEL_HEIGHT : LABEL_HEIGHT;
  let lastLabel = -Infinity;
  context.textBaseline = "middle";
  names.forEach((name, i) => {
    const at = MARGIN + i * pitch;
    const newSwitch = by === "node" && switches[i] !== switches[i - 1];
    if (newSwitch && i) {
      context.fillStyle = line;
      context.fillRect(MARGIN, Math.round(at) - 0.5, side, 0.5);
      context.fillRect(Math.round(at) - 0.5, MARGIN, 0.5, side);
    }
    const text = eachRow ? name : newSwitch && switches[i];
    if (!text || at - lastLabel < spacing) return;
    lastLabel = at;
    const rows = eachRow ? 1 : switches.lastIndexOf(switches[i]) - i + 1;
    const middle = at + (rows * pitch) / 2;
    context.fillStyle = muted;
    context.textAlign = "right";
    context.fillText(text, MARGIN - 6, middle, MARGIN - 8);
    context.save();
    context.rotate(-Math.PI / 2);
    context.textAlign = "left";
    context.fillText(text, 6 - MARGIN, middle, MARGIN - 8);
    context.restore();
  });
}

/**
 * @param {Matrix} matrix
 * @param {Measure} measure
 * @param {(row: number, column: number) => string} href
 */
export function pairMatrix(matrix, measure, href) {
  const { names } = matrix;
  const pairs = matrix.cells.flatMap(([i, j, value, distance], index) => {
    const pair = {
      value,
      distance,
      samples: matrix.samples[index],
      incidents: matrix.incidents[index],
      look: value == null ? LOOKS.failed : lookOf(distance, measure),
    };
    return [{ ...pair, row: i, column: j }, ...(i === j ? [] : [{ ...pair, row: j, column: i }])];
  });
  // Where cells overlap, the worse one shows.
  const weight = (/** @type {Look} */ look) => (look === LOOKS.failed ? 1 : (look.dot ?? 0));
  pairs.sort((a, b) => weight(a.look) - weight(b.look));

  const drawing = figure(`Matrix of ${count(matrix.cells.length, "pair")}`, (frame, width) => {
    const room = (Math.min(width - MARGIN, LARGEST_SIDE) - OVERHANG) / names.length;
    const pitch = room < 3 ? room : Math.min(LARGEST_PITCH, Math.floor(room));
    const size = pitch >= 6 ? pitch - 1 : Math.max(pitch, 2);
    const side = names.length * pitch;
    const { canvas, context } = createCanvas(MARGIN + side + OVERHANG, MARGIN + side + OVERHANG);
    context.fillStyle = themed("sunken");
    context.fillRect(MARGIN, MARGIN, side, side);
    const cells = pairs.map((pair) => ({
      pair,
      x: MARGIN + pair.column * pitch,
      y: MARGIN + pair.row * pitch,
    }));
    const paint = cellPainter(context);
    for (const { pair, x, y } of cells) paint(pair.look, x, y, size);
    drawAxes(context, matrix, pitch);
    withCursor(frame, canvas, {
      cells,
      size,
      describe: ({ pair: { row, column, value, distance, samples, incidents } }) => [
        el("strong", {}, `${names[row]} and ${names[column]}`),
        value == null ? "most of its launches failed" : quantity(value, measure.unit),
        distance != null && `${change(distance)} from expected`,
        count(samples, "sample"),
        incidents.length > 0 &&
          `met the fault of incident${incidents.length > 1 ? "s" : ""} ${incidents.join(", ")}`,
      ],
      href: ({ pair }) => href(pair.row, pair.column),
    });
  });
  return [drawing, heatLegend(new Set(pairs.map((pair) => pair.look)))];
}
