// What all drawings share: a frame that knows its width, the theme's colours, legends, a tooltip.

import { el, put, svg } from "../lib/dom.js";

/** @import { Child } from "../lib/dom.js" */

/** @typedef {(frame: HTMLElement, width: number) => (() => void) | void} Draw May return clean-up. */

/** Draws once it is on the page and whenever its width changes, and cleans up when it leaves. */
class Figure extends HTMLElement {
  /** @type {Draw} */
  draw = () => {};
  /** @type {(() => void) | void} */
  #cleanUp = undefined;
  #width = 0;
  #observer = new ResizeObserver(() => requestAnimationFrame(() => this.#fit()));

  connectedCallback() {
    this.#fit();
    this.#observer.observe(this);
  }

  disconnectedCallback() {
    this.#observer.disconnect();
    this.#clear();
  }

  #clear() {
    this.#cleanUp?.();
    this.#cleanUp = undefined;
    this.#width = 0;
    this.replaceChildren();
    hideTooltip();
  }

  #fit() {
    const width = this.clientWidth;
    if (!width || width === this.#width) return;
    this.#clear();
    this.#width = width;
    try {
      this.#cleanUp = this.draw(this, width);
    } catch (error) {
      console.error(error);
      put(this, el("p", "empty", `This cannot be drawn (${error}).`));
    }
  }
}
customElements.define("pl-figure", Figure);

/** @param {string} description for those who cannot see it @param {Draw} draw */
export function figure(description, draw) {
  const frame = Object.assign(new Figure(), { draw });
  frame.setAttribute("role", "figure");
  frame.setAttribute("aria-label", description);
  return frame;
}

/** A variable of theme.css, for a canvas. @param {string} name */
export function themed(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/** Sharp on any screen, and drawn on in CSS pixels. @param {number} width @param {number} height */
export function createCanvas(width, height) {
  const canvas = el("canvas", {
    width: Math.round(width * devicePixelRatio),
    height: Math.round(height * devicePixelRatio),
    style: { width: `${width}px`, height: `${height}px` },
  });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = `11px ${themed("sans")}`;
  return { canvas, context };
}

/**
 * @typedef {object} Pen
 * @property {string} colour a variable of the theme
 * @property {number[]} dash
 * @property {"filled" | "hollow"} [dot] draws the points, and no line
 */

const DASHES = [[], [6, 3], [2, 3], [9, 3, 2, 3]];

/** @param {number} index @returns {Pen} */
export function pen(index) {
  return { colour: `series-${index % 6}`, dash: DASHES[index % DASHES.length] };
}

/** For what a line is held against: its peers, or the ideal. @type {Pen} */
export const YARDSTICK_PEN = { colour: "peers", dash: [4, 3] };

/** @param {Pen} sample */
export function stroke({ colour, dash, dot }) {
  const attributes = {
    class: "stroke",
    style: { stroke: `var(--${colour})` },
    "aria-hidden": "true",
  };
  const fill = dot === "filled" ? `var(--${colour})` : "none";
  const shape = dot
    ? svg("circle", { cx: 12, cy: 5, r: 3, style: { fill } })
    : svg("path", { d: "M0 5h18", "stroke-dasharray": dash.join(" ") });
  return svg("svg", attributes, shape);
}

/** @param {Child[]} entries */
export function legend(entries) {
  const items = entries.filter(Boolean).map((entry) => el("li", {}, entry));
  return el("ul", "legend", items);
}

export const tooltip = el("div", { class: "tooltip", role: "status", hidden: true });

/** Beside a point of the window, on whichever side has room.
 * @param {number} x @param {number} y @param {Child[]} lines */
export function showTooltip(x, y, lines) {
  put(
    tooltip,
    lines.filter(Boolean).map((line) => el("div", {}, line)),
  );
  tooltip.hidden = false;
  /** @param {number} at @param {number} size @param {number} room */
  const place = (at, size, room) => Math.max(4, at + size + 32 < room ? at + 14 : at - size - 14);
  tooltip.style.left = `${place(x, tooltip.offsetWidth, innerWidth)}px`;
  tooltip.style.top = `${place(y, tooltip.offsetHeight, innerHeight)}px`;
}

export function hideTooltip() {
  tooltip.hidden = true;
}
