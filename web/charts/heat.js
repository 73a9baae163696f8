// How a node or a pair is painted by its distance from what was expected. Shapes repeat what colours say.

import { harm } from "../lib/measures.js";
import { createCanvas, legend, themed } from "./figure.js";

/** @import { Measure } from "../types.js" */

/**
 * @typedef {object} Look
 * @property {string} label
 * @property {string} [fill] a colour of the theme; none leaves the cell hollow
 * @property {number} [dot] the radius of a dot, as a share of the cell
 * @property {"slash" | "cross"} [lines]
 * @property {"top" | "bottom"} [corner] only tags a cell that has been painted
 */

/** @type {Record<string, Look>} */
export const LOOKS = {
  better: { label: "10% better", fill: "heat-better" },
  usual: { label: "as expected", fill: "heat-0" },
  slight: { label: "5% worse", fill: "heat-1", dot: 0.08 },
  clear: { label: "10%", fill: "heat-2", dot: 0.14 },
  bad: { label: "25%", fill: "heat-3", dot: 0.2 },
  gross: { label: "2×", fill: "heat-4", dot: 0.28 },
  failed: { label: "failed", fill: "heat-4", lines: "cross" },
  unjudged: { label: "nothing is expected yet", fill: "edge" },
  stale: { label: "stale", lines: "slash" },
  unmeasured: { label: "not measured" },
  accepted: { label: "accepted", fill: "accent", corner: "top" },
  silenced: { label: "silenced", fill: "ink", corner: "bottom" },
};

/** @param {number | null} distance @param {Measure} measure */
export function lookOf(distance, measure) {
  if (distance == null) return LOOKS.unjudged;
  const worse = harm(distance, measure);
  if (worse >= 1) return LOOKS.gross;
  if (worse >= 0.25) return LOOKS.bad;
  if (worse >= 0.1) return LOOKS.clear;
  if (worse >= 0.05) return LOOKS.slight;
  return worse <= -0.1 ? LOOKS.better : LOOKS.usual;
}

/** Returns a function that paints one square. @param {CanvasRenderingContext2D} context */
export function cellPainter(context) {
  /** @type {Map<Look, string | undefined>} */
  const fills = new Map();
  const [edge, paper] = [themed("peers"), themed("card")];

  /** @param {Look} look @param {number} x @param {number} y @param {number} size */
  return (look, x, y, size) => {
    if (!fills.has(look)) fills.set(look, look.fill && themed(look.fill));
    const fill = fills.get(look);
    context.strokeStyle = fill ? paper : edge;
    context.lineWidth = fill ? Math.max(1, size / 10) : Math.min(1, size / 8);
    context.fillStyle = fill ?? paper;
    if (look.corner) {
      const [edgeY, reach] = look.corner === "top" ? [y, size / 2] : [y + size, -size / 2];
      context.beginPath();
      context.moveTo(x + size, edgeY);
      context.lineTo(x + size / 2, edgeY);
      context.lineTo(x + size, edgeY + reach);
      // A rim sets it off from a cell of any colour.
      context.stroke();
      return context.fill();
    }
    context.fillRect(x, y, size, size);
    if (!fill) context.strokeRect(x + 0.5, y + 0.5, size - 1, size - 1);

    if (look.dot && size >= 6) {
      context.fillStyle = paper;
      context.beginPath();
      context.arc(x + size / 2, y + size / 2, size * look.dot + 0.4, 0, 2 * Math.PI);
      context.fill();
    }
    if (look.lines) {
      const [near, far] = fill ? [size * 0.25, size * 0.75] : [0.5, size - 0.5];
      context.beginPath();
      context.moveTo(x + near, y + far);
      context.lineTo(x + far, y + near);
      if (look.lines === "cross") {
        context.moveTo(x + near, y + near);
        context.lineTo(x + far, y + far);
      }
      context.stroke();
    }
  };
}

/** For a legend. @param {Look} look */
export function swatch(look) {
  const { canvas, context } = createCanvas(12, 12);
  const paint = cellPainter(context);
  if (look.corner) paint(LOOKS.usual, 0, 0, 12);
  paint(look, 0, 0, 12);
  return canvas;
}

/** The whole scale, and of the special looks those in use. @param {Set<Look>} used */
export function heatLegend(used) {
  const onScale = (/** @type {Look} */ look) => look.fill?.startsWith("heat") && !look.lines;
  const scaleUsed = [...used].some(onScale);
  const looks = Object.values(LOOKS).filter((look) => (onScale(look) ? scaleUsed : used.has(look)));
  return legend(looks.map((look) => [swatch(look), look.label]));
}
