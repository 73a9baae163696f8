// Samples are alike only if their paths are, so a chart shows one class of path at a time.

import { groupBy } from "../lib/measures.js";
import { adjust } from "../lib/route.js";
import { select } from "./controls.js";

/** @import { Series } from "../types.js" */

/** Nearest first. */
const NAMES = new Map([
  ["same_node", "within a node"],
  ["same_switch", "within a switch"],
  ["across", "across switches"],
  ["across_3", "across level 3"],
  ["across_4", "across level 4"],
  ["unknown", "switches unknown"],
]);

/** @param {string | null | undefined} path */
export const pathName = (path) => (path ? (NAMES.get(path) ?? path) : "");

/** @param {Series[]} series */
export const samplesIn = (series) =>
  series.flatMap(({ points }) => points).reduce((sum, { count }) => sum + count, 0);

/**
 * The class that is asked for if it has samples, or else the commonest.
 * @param {Series[]} series
 * @param {string | null} [asked]
 */
export function choosePath(series, asked) {
  const byPath = groupBy(series, ({ path }) => path ?? "");
  const [commonest] = [...byPath].sort(([, a], [, b]) => samplesIn(b) - samplesIn(a));
  const path = asked && byPath.has(asked) ? asked : (commonest?.[0] ?? "");
  const paths = [...NAMES.keys()].filter((each) => byPath.has(each));
  return {
    path,
    label: paths.length > 1 ? pathName(path) : "",
    /** @param {Series[]} some */
    of: (some) => some.filter((each) => (each.path ?? "") === path),
    picker: () =>
      paths.length > 1 &&
      select(
        "Path",
        paths.map((each) => [each, pathName(each)]),
        path,
        (chosen) => adjust({ path: chosen }),
      ),
  };
}
