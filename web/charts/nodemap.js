// The cluster as a picture: a square for each node, in a block for each switch, by group.

import { el } from "../lib/dom.js";
import { count, distanceText, duration, quantity } from "../lib/format.js";
import { naturalOrder } from "../lib/hostlist.js";
import { groupBy } from "../lib/measures.js";
import { carried, toItem } from "../lib/route.js";
import { DAY_S, when } from "../lib/time.js";
import { incidentsByNode, silenceFinder } from "../parts/silences.js";
import { withCursor } from "./cursor.js";
import { createCanvas, figure, themed } from "./figure.js";
import { LOOKS, cellPainter, heatLegend, lookOf } from "./heat.js";

/** @import { ClusterMap, Incident, Measure, Silence, Status } from "../types.js" */
/** @import { Look } from "./heat.js" */

/**
 * @typedef {object} MapNode
 * @property {string} name
 * @property {string} group
 * @property {string} switch
 * @property {number | null} value
 * @property {number | null} distance
 * @property {boolean} failed
 * @property {boolean} at_times
 * @property {number | null} age_s
 * @property {number | null} incident
 * @property {Look} look
 * @property {Silence} [silence]
 * @property {Incident} [accepted]
 */

/** @typedef {{name: string, blocks: [name: string, nodes: MapNode[]][]}} Section */
/** @typedef {{text: string, x: number, y: number, width: number, strong?: boolean}} Label */

const PITCHES = [36, 30, 26, 22, 19, 16, 14, 12, 10, 9, 8, 7, 6, 5, 4, 3];
const LABEL_HEIGHT = 16;
const LEAST_LABELLED_WIDTH = 54;

/**
 * @param {ClusterMap} map
 * @param {Status["coverage"]} coverage
 * @param {{silences: Silence[], accepted: Incident[]}} remarks
 * @returns {MapNode[]}
 */
export function nodesOfMap(map, coverage, { silences, accepted }) {
  const [silenceOf, acceptedOf] = [silenceFinder(silences), incidentsByNode(accepted)];
  // Imported samples come at no known pace.
  const staleAfter_s = coverage.nodes ? (coverage.stale_after_s ?? Infinity) : 7 * DAY_S;
  /** @param {number} i */
  function look(i) {
    const age_s = map.age_s[i];
    if (age_s == null || !map.measure) return LOOKS.unmeasured;
    if (age_s > staleAfter_s && !map.incident[i]) return LOOKS.stale;
    return map.failed[i] ? LOOKS.failed : lookOf(map.distance[i], map.measure);
  }
  return map.names.map((name, i) => ({
    name,
    group: map.groups[map.group[i]] ?? "",
    switch: map.switches[map.switch[i]] ?? "",
    value: map.value[i],
    distance: map.distance[i],
    failed: Boolean(map.failed[i]),
    at_times: Boolean(map.at_times[i]),
    age_s: map.age_s[i],
    incident: map.incident[i],
    look: look(i),
    silence: silenceOf(name),
    accepted: acceptedOf.get(name)?.[0],
  }));
}

/** @param {MapNode[]} nodes in the order of their names @returns {Section[]} */
function sectionsOf(nodes) {
  /** @param {MapNode[]} some @param {"group" | "switch"} key */
  const split = (some, key) =>
    [...groupBy(some, (node) => node[key])].sort(([a], [b]) => naturalOrder(a, b));
  return split(nodes, "group").map(([name, members]) => ({
    name,
    blocks: split(members, "switch"),
  }));
}

/** Flows the blocks like words. @param {Section[]} sections @param {number} width
 * @param {number} pitch from one cell to the next */
function layOut(sections, width, pitch) {
  const cells = /** @type {{node: MapNode, x: number, y: number}[]} */ ([]);
  const labels = /** @type {Label[]} */ ([]);
  const gap = Math.min(12, Math.max(3, Math.round(pitch * 0.6)));
  let bottom = 0;
  for (const { name, blocks } of sections) {
    if (sections.length > 1) {
      labels.push({ text: name, x: 0, y: bottom, width, strong: true });
      bottom += LABEL_HEIGHT + 2;
    }
    let [left, top] = [0, bottom];
    for (const [switchName, nodes] of blocks) {
      const wanted = blocks.length === 1 ? Infinity : 4 * Math.ceil(Math.sqrt(nodes.length) / 4);
      const columns = Math.max(1, Math.min(wanted, nodes.length, Math.floor(width / pitch)));
      const blockWidth = columns * pitch;
      if (left && left + blockWidth > width) [left, top] = [0, bottom];
      const labelled = switchName && blockWidth >= LEAST_LABELLED_WIDTH;
      if (labelled) labels.push({ text: switchName, x: left, y: top, width: blockWidth });
      const first = top + (labelled ? LABEL_HEIGHT : 0);
      nodes.forEach((node, i) => {
        cells.push({
          node,
          x: left + (i % columns) * pitch,
          y: first + Math.floor(i / columns) * pitch,
        });
      });
      bottom = Math.max(bottom, first + Math.ceil(nodes.length / columns) * pitch + gap);
      left += blockWidth + gap;
    }
  }
  return { cells, labels, height: Math.max(1, bottom - gap), size: pitch - (pitch > 11 ? 2 : 1) };
}

/** The largest cells that fit. @param {Section[]} sections @param {number} width
 * @param {number} height */
function bestLayout(sections, width, height) {
  const total = sections
    .flatMap(({ blocks }) => blocks)
    .reduce((n, [, nodes]) => n + nodes.length, 0);
  for (const pitch of PITCHES.filter((each) => total * each ** 2 <= width * height)) {
    const layout = layOut(sections, width, pitch);
    if (layout.height <= height) return layout;
  }
  return layOut(sections, width, PITCHES[PITCHES.length - 1]);
}

/** @param {CanvasRenderingContext2D} context @param {Label[]} labels */
function drawLabels(context, labels) {
  const [sans, ink, muted] = ["sans", "ink", "muted"].map(themed);
  for (const { text, x, y, width, strong } of labels) {
    context.font = strong ? `600 12px ${sans}` : `11px ${sans}`;
    context.fillStyle = strong ? ink : muted;
    // Switches' names differ at the end.
    let shown = text;
    for (let cut = 2; context.measureText(shown).width > width && cut < text.length; cut++) {
      shown = `…${text.slice(cut)}`;
    }
    context.fillText(shown, x, y + 11);
  }
}

/** @param {MapNode} node */
function tagsOf({ accepted, silence }) {
  return [...(accepted ? [LOOKS.accepted] : []), ...(silence ? [LOOKS.silenced] : [])];
}

/** @param {MapNode} node @param {string | null | undefined} unit */
function describe(node, unit) {
  const distance = node.distance == null ? "" : `; from expected: ${distanceText(node)}`;
  const special = [LOOKS.failed, LOOKS.stale, LOOKS.unmeasured].includes(node.look);
  return [
    el("strong", {}, node.name),
    [node.switch, node.group].filter(Boolean).join(" · "),
    node.value != null && quantity(node.value, unit) + distance,
    special && node.look.label,
    node.incident && `the figures of incident ${node.incident}`,
    node.age_s != null && `measured ${duration(node.age_s)} earlier`,
    node.accepted && `its level was accepted in incident ${node.accepted.id}`,
    node.silence && ["silenced until ", when(node.silence.until), ` by ${node.silence.who}`],
  ];
}

/**
 * @param {MapNode[]} nodes
 * @param {object} options
 * @param {Measure | null | undefined} options.measure
 * @param {number} options.height that it tries to stay within
 * @param {Set<string>} [options.found] the others fade
 */
export function nodeMap(nodes, { measure, height, found }) {
  const sections = sectionsOf(nodes);
  const drawing = figure(`Map of ${count(nodes.length, "node")}`, (frame, width) => {
    const { cells, labels, size, height: needed } = bestLayout(sections, width, height);
    const { canvas, context } = createCanvas(width, needed);
    drawLabels(context, labels);
    const paint = cellPainter(context);
    const ink = themed("ink");
    for (const { node, x, y } of cells) {
      context.globalAlpha = found && !found.has(node.name) ? 0.25 : 1;
      paint(node.look, x, y, size);
      for (const tag of tagsOf(node)) paint(tag, x, y, size);
      if (!found?.has(node.name)) continue;
      Object.assign(context, { strokeStyle: ink, lineWidth: 1 });
      context.strokeRect(x + 0.5, y + 0.5, size - 1, size - 1);
    }
    withCursor(frame, canvas, {
      cells,
      size,
      describe: ({ node }) => describe(node, measure?.unit),
      href: ({ node }) => toItem("node", node.name, { ...carried(), measure: measure?.id }),
    });
  });
  return [drawing, heatLegend(new Set(nodes.flatMap((node) => [node.look, ...tagsOf(node)])))];
}
