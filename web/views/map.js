// Where in the cluster a measure is off: node by node, or pair by pair, at any time.

import { get } from "../api.js";
import { LOOKS } from "../charts/heat.js";
import { pairMatrix } from "../charts/matrix.js";
import { nodeMap, nodesOfMap } from "../charts/nodemap.js";
import { el, put } from "../lib/dom.js";
import { change, count, quantity } from "../lib/format.js";
import { chooseMeasure, harm, measureName } from "../lib/measures.js";
import { carried, toItem, toSame, toView } from "../lib/route.js";
import { card, empty, heading, link, table } from "../parts/basics.js";
import { measurePicker, segments, textParam } from "../parts/controls.js";
import { nodesLink } from "../parts/events.js";
import { timeControls } from "../parts/period.js";
import { portion } from "../parts/portion.js";
import { loadRemarks } from "../parts/silences.js";

/** @import { MapNode } from "../charts/nodemap.js" */
/** @import { Route } from "../lib/route.js" */
/** @import { Matrix, Measure, Status } from "../types.js" */

const MOST_LISTED = 12;

/** @param {Route} route @param {Status} status */
export async function load({ params }, status) {
  const { time, nodes, show } = params;
  const all = (await get("measures")).measures;
  const pairs = show === "pairs";
  const measures = pairs ? all.filter((each) => each.paired) : all;
  const measure = chooseMeasure(measures, params.measure);
  const question = { measure: measure?.id, time };
  const [map, matrix, found, remarks] = await Promise.all([
    pairs ? null : get("map", question),
    pairs && measure ? get("matrix", { ...question, nodes }) : null,
    !pairs && nodes ? get("nodes", { nodes }) : null,
    loadRemarks(time),
  ]);
  return { params, status, measures, measure, pairs, map, matrix, remarks, found: found?.nodes };
}

/** The map in words. @param {MapNode[]} nodes @param {Measure} measure */
function worstCard(nodes, measure) {
  const badness = (/** @type {MapNode} */ node) =>
    node.look === LOOKS.failed ? Number.MAX_VALUE : harm(node.distance ?? 0, measure);
  const odd = nodes.filter(({ look }) => look.dot || look === LOOKS.failed);
  const worst = odd.sort((a, b) => badness(b) - badness(a));
  const compared = nodes.some((node) => node.distance != null);
  const none = compared
    ? "No measured node is 5% worse than its peers."
    : "Too few nodes to compare.";
  const list = portion("nodes", worst, MOST_LISTED, (rows) =>
    table("Nodes furthest from their peers", rows, [
      {
        title: "Node",
        cell: ({ name }) => link(toItem("node", name, { ...carried(), measure: measure.id }), name),
      },
      { title: "Switch", cell: (node) => node.switch, optional: true },
      { title: "Value", cell: (node) => quantity(node.value, measure.unit), style: "number" },
      {
        title: "From peers",
        cell: (node) => (node.look === LOOKS.failed ? "failed" : change(node.distance)),
        style: "number",
      },
    ]),
  );
  return card(
    "Worse than their peers",
    odd.length > 0 && count(odd.length, "node"),
    worst.length ? list : empty(none),
  );
}

/** @param {Matrix} matrix @param {Measure} measure */
function matrixCard(matrix, measure) {
  const { by, names, cells } = matrix;
  /** @param {number} row @param {number} column */
  function href(row, column) {
    if (by === "node") return toItem("node", names[row], { measure: measure.id });
    if (by === "block") return toSame({ nodes: `${names[row]},${names[column]}` });
    return toView("nodes", { switch: names[row] });
  }
  const reading =
    by === "node"
      ? "A bad node is a cross, and a bad switch a band."
      : `Each cell sums up two ${by === "switch" ? "switches" : "blocks of nodes"}.`;
  return card(
    measureName(measure),
    `${reading} Blank pairs were not measured.`,
    cells.length ? pairMatrix(matrix, measure, href) : empty("No pairs were measured by then."),
  );
}

/** The matrix in words. @param {Matrix} matrix @param {Measure} measure */
function worstPairsCard({ by, names, cells }, measure) {
  const badness = (/** @type {Matrix["cells"][number]} */ cell) =>
    cell[2] == null ? Number.MAX_VALUE : harm(cell[3] ?? 0, measure);
  const worst = [...cells].sort((a, b) => badness(b) - badness(a)).slice(0, MOST_LISTED);
  const end = (/** @type {number} */ line) =>
    el("span", "nowrap", by === "switch" ? names[line] : nodesLink(names[line]));
  const list = table("Pairs furthest from their like", worst, [
    {
      title: "Between",
      cell: ([i, j]) => [end(i), " and ", end(j)],
    },
    { title: "Value", cell: ([, , value]) => quantity(value, measure.unit), style: "number" },
    {
      title: "From like paths",
      cell: ([, , value, distance]) => (value == null ? "failed" : change(distance)),
      style: "number",
    },
  ]);
  return cells.length > 0 && card("Worst pairs", "a single wild run shows here too", list);
}

/** @param {HTMLElement} root @param {Awaited<ReturnType<typeof load>>} data */
export function render(
  root,
  { params, status, measures, measure, pairs, map, matrix, found, remarks },
) {
  const nodes = map ? nodesOfMap(map, status.coverage, remarks) : [];
  const names = found && new Set(found.map((node) => node.name));
  const picture = nodes.length
    ? nodeMap(nodes, { measure, height: nodes.length > 1000 ? 900 : 560, found: names })
    : empty(pairs ? "No pairs of nodes have been measured yet." : "No nodes are known yet.");
  const nodesCard = card(
    measure ? measureName(measure) : "Nothing to show yet",
    map && `${count(nodes.length, "node")}, each against its group on like paths`,
    picture,
  );
  const modes = segments("Show", [
    ["Nodes", { show: null }, !pairs],
    ["Pairs", { show: "pairs", measure: measure?.paired ? measure.id : null }, pairs],
  ]);
  put(
    root,
    heading(pairs ? "Pair matrix" : "Cluster map", null, modes),
    measure &&
      el(
        "div",
        "controls",
        measurePicker(measures, measure),
        textParam(pairs ? "Only nodes" : "Highlight nodes", "nodes", params.nodes, "cn[001-016]"),
        timeControls(params, measure.first),
      ),
    matrix && measure
      ? el("div", "columns", matrixCard(matrix, measure), worstPairsCard(matrix, measure))
      : el("div", "columns", nodesCard, measure && worstCard(nodes, measure)),
  );
}
