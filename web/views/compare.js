// Comparisons: all of a check side by side, or one side judged against another.

import { ApiError, get } from "../api.js";
import { put } from "../lib/dom.js";
import { emptyCard, heading } from "../parts/basics.js";
import { segments } from "../parts/controls.js";
import * as sideBySide from "./compare/side-by-side.js";
import * as twoSides from "./compare/two-sides.js";

/** @import { Route } from "../lib/route.js" */

/** @type {[title: string, by: string | undefined][]} */
const MODES = [
  ["Side by side", undefined],
  ["Variants", "variant"],
  ["Stacks", "stack"],
  ["Periods", "time"],
  ["Mark", "mark"],
  ["Nodes", "nodes"],
  ["Groups", "group"],
  ["Facts", "fact"],
];

/** @param {Route} route */
export async function load({ params }) {
  const { measures } = await get("measures");
  const { by } = params;
  if (!MODES.some(([, mode]) => mode === by))
    throw new ApiError(`there is no comparison by ${by}`, 404);
  if (!measures.length) return { by };
  if (by) return { by, two: await twoSides.load(params, measures) };
  return { by, all: await sideBySide.load(params, measures) };
}

/** @param {HTMLElement} root @param {Awaited<ReturnType<typeof load>>} data */
export function render(root, { by, two, all }) {
  const fresh = {
    a: null,
    b: null,
    mark: null,
    measure: null,
    check: null,
    nodes: null,
    since: null,
    until: null,
    group: null,
    path: null,
  };
  const modes = segments(
    "What to compare",
    MODES.map(([title, mode]) => [title, { ...fresh, by: mode }, mode === by]),
  );
  put(
    root,
    heading("Compare", null, modes),
    two && twoSides.sections(two),
    all && sideBySide.sections(all),
    !two && !all && emptyCard("Nothing has been measured yet."),
  );
}
