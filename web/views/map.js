// Where in the cluster a measure is off: node by node, or pair by pair, at any time.

import { get } from "../api.js";
import { LOOKS, lookOf } from "../charts/heat.js";
import { pairMatrix } from "../charts/matrix.js";
import { nodeMap, nodesOfMap } from "../charts/nodemap.js";
import { dotted, el, put } from "../lib/dom.js";
import { change, count, distanceText, quantity } from "../lib/format.js";
import { hostlist } from "../lib/hostlist.js";
import { chooseMeasure, harm, measureName } from "../lib/measures.js";
import { carried, toItem, toSame } from "../lib/route.js";
import { ageSeconds, iso, moment, seconds, stretchOf, zoneName } from "../lib/time.js";
import { card, empty, heading, link, numbered, table } from "../parts/basics.js";
import { measurePicker, segments, textParam } from "../parts/controls.js";
import { timeControls } from "../parts/period.js";
import { portion } from "../parts/portion.js";
import { loadRemarks } from "../parts/silences.js";

/** @import { MapNode } from "../charts/nodemap.js" */
/** @import { Route } from "../lib/route.js" */
/** @import { Listed, Matrix, Measure, Status } from "../types.js" */

const MOST_LISTED = 12;
const WINDOWS = ["1h", "24h", "7d"];

/** The matrix pools a window that ends with the latest sample.
 * @param {Route["params"]} params @param {Listed} measure */
function startOf({ time = "now", window = "24h" }, { last }) {
  const end_s = Math.min(seconds(time), seconds(last));
  return iso(end_s - ageSeconds(window)) || window;
}

/** @param {Route} route @param {Status} status */
export async function load({ params }, status) {
  const { time, nodes, show } = params;
  const all = (await get("measures")).measures;
  const pairs = show === "pairs";
  const measures = pairs ? all.filter((each) => each.paired) : all;
  const measure = chooseMeasure(measures, params.measure);
  const question = { measure: measure?.id, time };
  const [map, matrix, found, remarks] = await Promise.all([
    get("map", question),
    pairs && measure
      ? get("matrix", { ...question, since: startOf(params, measure), nodes })
      : null,
    nodes ? get("nodes", { nodes }) : null,
    loadRemarks(time),
  ]);
  const names = found?.nodes.map(({ name }) => name);
  return { params, status, measures, measure, pairs, map, matrix, remarks, names };
}

/** @param {MapNode} node */
const isOff = ({ look }) => Boolean(look.dot) || look === LOOKS.failed;

/** The map in words. @param {MapNode[]} nodes @param {Measure} measure */
function worstCard(nodes, measure) {
  const badness = (/** @type {MapNode} */ node) =>
    node.look === LOOKS.failed ? Number.MAX_VALUE : harm(node.distance ?? 0, measure);
  const worst = nodes.filter(isOff).sort((a, b) => badness(b) - badness(a));
  const none = nodes.some((node) => node.distance != null)
    ? "No measured node is 5% worse than expected."
    : "Too little has been measured to know what to expect.";
  const kept = { ...carried(), measure: measure.id };
  const list = portion("nodes", worst, MOST_LISTED, (rows) =>
    table("Nodes furthest from what was expected", rows, [
      { title: "Node", cell: ({ name }) => link(toItem("node", name, kept), name), style: "long" },
      { title: "Value", cell: (node) => quantity(node.value, measure.unit), style: "number" },
      { title: "From expected", cell: distanceText, style: "number" },
      {
        title: "Incident",
        cell: ({ incident }) => incident && numbered("incident", incident),
        style: "number",
        optional: true,
      },
    ]),
  );
  const tally = worst.length > 0 && count(worst.length, "node");
  return card("Worse than expected", tally, worst.length ? list : empty(none));
}

/** Where a cell leads: to the end that is at fault if just one is, or else to the way between.
 * @param {Matrix} matrix @param {MapNode[]} nodes @param {Measure} measure */
function cellAddresses({ by, names }, nodes, measure) {
  const off = new Set(nodes.filter(isOff).map(({ name }) => name));
  const kept = { ...carried(), measure: measure.id };
  /** @param {number} row @param {number} column */
  return (row, column) => {
    const ends = [names[row], names[column]];
    if (by === "block") return toSame({ nodes: ends.join(",") });
    if (by === "switch") {
      const under = nodes.filter((node) => ends.includes(node.switch) || ends.includes(node.name));
      return toSame({ nodes: hostlist(under.map(({ name }) => name)) });
    }
    const blamed = ends.filter((name) => off.has(name));
    return blamed.length === 1
      ? toItem("node", blamed[0], kept)
      : toItem("pair", ends.join(","), kept);
  };
}

/** @typedef {ReturnType<typeof cellAddresses>} Addresses */

/** @param {Matrix} matrix @param {Measure} measure @param {Addresses} href */
function matrixCard(matrix, measure, href) {
  const { by, cells, since, time } = matrix;
  const reading =
    by === "node"
      ? "A bad node is a cross, and a bad switch a band."
      : `Each cell sums up two ${by === "switch" ? "switches" : "blocks of nodes"}; click one for their nodes.`;
  return card(
    measureName(measure),
    since && `Samples of ${stretchOf(since, time)}`,
    cells.length
      ? [
          ...pairMatrix(matrix, measure, href),
          el("p", "muted small", `${reading} Blank pairs were not measured.`),
        ]
      : empty("No pairs were measured in this window."),
  );
}

/** Those that were bad more than once: one wild run says nothing of a pair.
 * @param {Matrix} matrix @param {Measure} measure @param {Addresses} href */
function worstPairsCard({ names, cells, samples, incidents }, measure, href) {
  const badness = (/** @type {Matrix["cells"][number]} */ cell) =>
    cell[2] == null ? Number.MAX_VALUE : harm(cell[3] ?? 0, measure);
  const worst = cells
    .filter(
      ([, , value, distance], i) =>
        samples[i] > 2 && (value == null || lookOf(distance, measure).dot),
    )
    .sort((a, b) => badness(b) - badness(a));
  const incidentsOf = new Map(cells.map((cell, i) => [cell, incidents[i]]));
  const list = portion("pairs", worst, MOST_LISTED, (rows) =>
    table("Pairs furthest from what was expected", rows, [
      {
        title: "Between",
        cell: ([i, j]) => link(href(i, j), `${names[i]} and ${names[j]}`),
        style: "long",
      },
      {
        title: "From expected",
        cell: ([, , value, distance]) => (value == null ? "failed" : change(distance)),
        style: "number",
      },
      {
        title: "Incident",
        cell: (cell) => {
          const ids = incidentsOf.get(cell) ?? [];
          return ids.length > 0 && dotted(...ids.map((id) => numbered("incident", id)));
        },
        style: "number",
        optional: true,
      },
    ]),
  );
  return worst.length > 0 && card("Worst pairs", "in most of three or more samples", list);
}

/** @typedef {Awaited<ReturnType<typeof load>>} Data */

/** @param {Data} data @param {MapNode[]} nodes */
function nodesCard({ measure, pairs, map, names }, nodes) {
  const found = names && new Set(names);
  const picture =
    nodes.length && !pairs
      ? nodeMap(nodes, { measure, height: nodes.length > 1000 ? 900 : 560, found })
      : empty(pairs ? "No pairs of nodes have been measured yet." : "No nodes are known yet.");
  const covered = `latest samples before ${moment(seconds(map.time))} ${zoneName()}`;
  const title = measure ? measureName(measure) : "Nothing to show yet";
  return card(title, measure && dotted(count(nodes.length, "node"), covered), picture);
}

/** @param {HTMLElement} root @param {Data} data */
export function render(root, data) {
  const { params, status, measures, measure, pairs, map, matrix, remarks, names } = data;
  const nodes = nodesOfMap(map, status.coverage, remarks);
  const asked = new Set(names);
  const listed = pairs && names ? nodes.filter(({ name }) => asked.has(name)) : nodes;
  const href = matrix && measure && cellAddresses(matrix, nodes, measure);
  const modes = segments("Show", [
    ["Nodes", { show: null, window: null }, !pairs],
    ["Pairs", { show: "pairs", measure: measure?.paired ? measure.id : null }, pairs],
  ]);
  const windows = segments(
    "Window",
    WINDOWS.map((window) => [window, { window }, window === (params.window ?? "24h")]),
  );
  put(
    root,
    heading(pairs ? "Pair matrix" : "Cluster map", null, modes),
    measure &&
      el(
        "div",
        "controls",
        measurePicker(measures, measure),
        textParam(pairs ? "Only nodes" : "Highlight nodes", "nodes", params.nodes, "cn[001-016]"),
        pairs && windows,
        timeControls(params, measure.first),
      ),
    el(
      "div",
      "columns",
      href ? matrixCard(matrix, measure, href) : nodesCard(data, nodes),
      el(
        "div",
        "stack",
        measure && worstCard(listed, measure),
        href && worstPairsCard(matrix, measure, href),
      ),
    ),
  );
}
