// Marks and changed facts, for any nodes and period.

import { get } from "../api.js";
import { put } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { markButton } from "../parts/actions.js";
import { card, heading } from "../parts/basics.js";
import { listFilters } from "../parts/controls.js";
import { changeList } from "../parts/events.js";
import { periodOf, periodText } from "../parts/period.js";
import { limitOf, showMore } from "../parts/portion.js";

/** @import { Route } from "../lib/route.js" */

const PAGE = 100;

/** @param {Route} route */
export async function load({ params }) {
  const period = periodOf({ ...params, since: params.since ?? "all" }, "");
  const limit = limitOf("changes", PAGE);
  return { params, period, ...(await get("changes", { ...period, nodes: params.nodes, limit })) };
}

/** @param {HTMLElement} root @param {Awaited<ReturnType<typeof load>>} data */
export function render(root, { params, period, changes, total }) {
  put(
    root,
    heading("Changes", null, markButton(params.nodes)),
    listFilters(params),
    card(
      count(total, "change"),
      periodText(period),
      changeList(changes),
      showMore("changes", changes.length, total),
    ),
  );
}
