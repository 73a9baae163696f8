// Pointing at the cells of a canvas, with the mouse or the arrow keys.

import { el } from "../lib/dom.js";
import { go } from "../lib/route.js";
import { hideTooltip, showTooltip } from "./figure.js";

/** @import { Child } from "../lib/dom.js" */

/** @typedef {{x: number, y: number}} Cell its top left corner */

/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/**
 * The cell with the least finite cost.
 * @template C
 * @param {C[]} cells
 * @param {(cell: C) => number} cost
 */
function cheapest(cells, cost) {
  let [best, least] = [/** @type {C | undefined} */ (undefined), Infinity];
  for (const cell of cells) {
    const price = cost(cell);
    if (price < least) [best, least] = [cell, price];
  }
  return best;
}

/**
 * Puts the canvas into the frame, with a cursor that describes a cell and opens it.
 * @template {Cell} C
 * @param {HTMLElement} frame
 * @param {HTMLCanvasElement} canvas
 * @param {{cells: C[], size: number, describe: (cell: C) => Child[], href: (cell: C) => string,
 *   onPoint?: (cell: C | undefined) => void}} grid
 */
export function withCursor(frame, canvas, { cells, size, describe, href, onPoint }) {
  const side = `${size}px`;
  const ring = el("div", {
    class: "map-cursor",
    hidden: true,
    style: { width: side, height: side },
  });
  /** @type {C | undefined} */
  let current;

  /** @param {C | undefined} cell */
  function point(cell) {
    if (cell !== current) onPoint?.(cell);
    current = cell;
    ring.hidden = !cell;
    canvas.style.cursor = cell ? "pointer" : "";
    if (!cell) return hideTooltip();
    Object.assign(ring.style, { left: `${cell.x}px`, top: `${cell.y}px` });
    const box = ring.getBoundingClientRect();
    showTooltip(box.right, box.bottom, describe(cell));
  }

  /** @param {MouseEvent} event */
  const under = ({ offsetX, offsetY }) =>
    cheapest(cells, ({ x, y }) => {
      const off = Math.max(Math.abs(x + size / 2 - offsetX), Math.abs(y + size / 2 - offsetY));
      return off <= size / 2 + 2 ? off : Infinity;
    });

  /** @param {C} from @param {[number, number]} arrow */
  const towards = (from, [right, down]) =>
    cheapest(cells, ({ x, y }) => {
      const ahead = (x - from.x) * right + (y - from.y) * down;
      const aside = Math.abs((x - from.x) * down + (y - from.y) * right);
      return ahead > 0 ? ahead + 4 * aside : Infinity;
    });

  const open = (/** @type {C | undefined} */ cell) => cell && go(href(cell));
  canvas.onpointermove = (event) => point(under(event));
  canvas.onpointerleave = canvas.onblur = () => point(undefined);
  canvas.onclick = (event) => open(under(event));
  canvas.onkeydown = (event) => {
    if (event.key === "Enter") open(current);
    if (!ARROWS[event.key]) return;
    event.preventDefault();
    point(current ? (towards(current, ARROWS[event.key]) ?? current) : cells[0]);
  };
  canvas.tabIndex = 0;
  canvas.setAttribute("role", "application");
  canvas.setAttribute("aria-label", "Arrow keys move between cells, and Enter opens one");
  frame.append(canvas, ring);
}
