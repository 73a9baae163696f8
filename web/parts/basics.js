// Headings, cards, badges, figures and tables.

import { el } from "../lib/dom.js";
import { words } from "../lib/format.js";
import { toItem } from "../lib/route.js";
import { icon } from "./icons.js";
import { toast } from "./toast.js";

/** @import { Child } from "../lib/dom.js" */
/** @import { Tone } from "./icons.js" */

/** @param {Child} title @param {Child} [detail] @param {Child} [actions] */
export function heading(title, detail, actions) {
  return el(
    "div",
    "heading",
    el("div", detail ? "" : "short", el("h1", {}, title), detail && el("p", "muted", detail)),
    actions && el("div", "row", actions),
  );
}

/** @param {Child} title @param {Child} aside @param {Child[]} content */
export function card(title, aside, ...content) {
  const header = el("header", {}, el("h2", {}, title), aside && el("div", {}, aside));
  return el("section", "card", header, ...content);
}

/** Cards in as many columns as fit, of one height unless they are ragged.
 * @param {"narrow" | "" | "wide" | "wide ragged"} width @param {Child[]} cards */
export function tiles(width, ...cards) {
  const grid = el("div", `tiles ${width}`, ...cards);
  return grid.hasChildNodes() && grid;
}

/** @param {string} href @param {Child} text */
export function link(href, text) {
  return el("a", { href }, text);
}

/** "#12", as a link. @param {"incident" | "job"} view @param {number} id */
export function numbered(view, id) {
  return link(toItem(view, id), `#${id}`);
}

/** The daemon's sentences put commands in backticks. @param {string} sentence */
export function prose(sentence) {
  return sentence.split(/`([^`]+)`/).map((piece, i) => (i % 2 ? el("code", {}, piece) : piece));
}

/** Keeps each match on one line. @param {string} text @param {RegExp} pattern with one group */
export function unbroken(text, pattern) {
  return text.split(pattern).map((piece, i) => (i % 2 ? el("span", "nowrap", piece) : piece));
}

/** @param {Child[]} text */
export function empty(...text) {
  return el("p", "empty", ...text);
}

/** @param {Child} text */
export function emptyCard(text) {
  return el("div", "card", empty(text));
}

/** The verdict of a whole view. @param {Tone} tone @param {Child[]} content */
export function banner(tone, ...content) {
  return el("div", `verdict ${tone}`, icon(tone), el("div", {}, ...content));
}

/** @param {Tone} tone @param {Child} text */
export function badge(tone, text) {
  return el("span", `badge ${tone}`, icon(tone), text);
}

/** @type {Record<string, Tone>} */
const STATE_TONES = {
  ok: "ok",
  fresh: "ok",
  done: "ok",
  resolved: "ok",
  info: "info",
  running: "info",
  warning: "warning",
  stale: "warning",
  timed_out: "warning",
  not_started: "warning",
  critical: "critical",
  crashed: "critical",
  corrupt: "critical",
  failed: "critical",
};

/** A state that this page has not heard of is grey, never green. @param {string} state */
export function toneOf(state) {
  return STATE_TONES[state] ?? "unknown";
}

/** @param {string} state */
export function stateBadge(state) {
  return badge(toneOf(state), words(state));
}

/** @typedef {{label: string, value: Child, detail?: Child}} Figure */

/** @param {(Figure | false | null | undefined)[]} list */
export function figures(list) {
  const one = (/** @type {Figure} */ { label, value, detail }) =>
    el("div", {}, el("dt", {}, label), el("dd", {}, value), detail && el("dd", {}, detail));
  return el("dl", "figures", list.filter((each) => !!each).map(one));
}

/** A bar filled by shares of 1. @param {[Tone, number][]} shares */
export function meter(...shares) {
  const parts = shares.map(([tone, share]) =>
    el("span", { class: tone, style: { width: `${Math.min(share, 1) * 100}%` } }),
  );
  return el("span", "meter", parts);
}

/**
 * @template Row
 * @typedef {object} Column
 * @property {Child} title
 * @property {(row: Row) => Child} cell
 * @property {string} [style] "number", "nowrap", "long", or "wide-only" for what a phone can do without
 * @property {boolean} [optional] left out where no row has anything to show
 */

/**
 * @template Row
 * @param {string} label for those who cannot see the card's title
 * @param {Row[]} rows
 * @param {Column<Row>[]} columns
 */
export function table(label, rows, columns) {
  const shown = columns.filter((column) => !column.optional || rows.some(column.cell));
  const head = shown.map(({ title, style }) => el("th", { class: style, scope: "col" }, title));
  const body = rows.map((row) =>
    el(
      "tr",
      {},
      shown.map(({ cell, style }) => el("td", { class: style }, cell(row))),
    ),
  );
  return el(
    "div",
    { class: "scroll", tabindex: 0, role: "group", "aria-label": label },
    el("table", {}, el("thead", {}, el("tr", {}, head)), el("tbody", {}, body)),
  );
}

/** A command to paste into a shell. @param {string} text */
export function command(text) {
  // Browsers would break a line after the dashes of an option.
  const code = el("code", {}, unbroken(text, /(?<= )(-[\w-]{1,30})/));
  async function copy() {
    // Browsers offer the clipboard only over HTTPS or on localhost.
    if (!navigator.clipboard) return getSelection()?.selectAllChildren(code);
    await navigator.clipboard.writeText(text);
    toast("Copied");
  }
  const attributes = { class: "quiet", "aria-label": `Copy ${text}`, title: "Copy", onclick: copy };
  return el("div", "command", code, el("button", attributes, icon("copy")));
}

/** @param {string} label @param {string} text */
export function output(label, text) {
  return el("pre", { tabindex: 0, role: "group", "aria-label": label }, text);
}
