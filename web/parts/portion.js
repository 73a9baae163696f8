// Lists that are cut short lead to the rest. The address says how much of each is shown.

import { el } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { currentRoute, toSame } from "../lib/route.js";
import { link } from "./basics.js";

const STEP = 200;
// The most that the daemon lists at once.
const MOST = 10000;

/** How many to show. @param {string} list its name in the address @param {number} usual */
export function limitOf(list, usual) {
  const asked = Math.floor(Number(currentRoute().params[`max_${list}`]));
  return asked > 0 ? Math.min(asked, MOST) : usual;
}

/** The line under such a list. @param {string} list @param {number} shown @param {number} total
 * Infinity if it is not known */
export function showMore(list, shown, total) {
  if (shown >= total) return null;
  const tally = total < Infinity && `${number(shown)} of ${number(total)} · `;
  const text = total <= shown + STEP ? "Show all" : "Show more";
  return el("p", "muted small", tally, link(toSame({ [`max_${list}`]: shown + STEP }), text));
}

/**
 * @template Item
 * @param {string} list
 * @param {Item[]} items
 * @param {number} usual
 * @param {(shown: Item[]) => import("../lib/dom.js").Leaf} draw
 */
export function portion(list, items, usual, draw) {
  const shown = items.slice(0, limitOf(list, usual));
  return [draw(shown), showMore(list, shown.length, items.length)];
}
