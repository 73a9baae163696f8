// The switches by level, with their links. What is wrong is drawn last and boldly; the rest is faint.

import { el } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { naturalOrder } from "../lib/hostlist.js";
import { groupBy } from "../lib/measures.js";
import { withCursor } from "./cursor.js";
import { createCanvas, figure, legend, themed } from "./figure.js";
import { cellPainter, swatch } from "./heat.js";

/** @import { Child } from "../lib/dom.js" */
/** @import { Look } from "./heat.js" */

/**
 * @typedef {{name: string, level: number, nodes: number, samples: number, look: Look, notes: Child[],
 *   href: string}} Switch
 * @typedef {{lower: Switch, upper: Switch}} Trunk
 * @typedef {Trunk & {name: string, look: Look, notes: Child[], href: string}} OddLink
 * @typedef {{x: number, y: number}} Place
 * @typedef {Place & {width: number, height: number}} Box
 */

const PITCHES = [56, 44, 36, 28, 22, 18, 15, 12, 10, 8, 6];
const LARGEST = 20;
const LABEL_WIDTH = 52;
const PAD = 8;
const MOST_NAMES = 12;
// More lines than this between the pods and the levels above would only be a grey wash.
const MOST_LONG_LINES = 400;

/** Leaves and second-level switches that are cabled to each other.
 * @param {Switch[]} switches @param {Trunk[]} trunks */
function podsOf(switches, trunks) {
  const heads = new Map(switches.filter(({ level }) => level <= 2).map((each) => [each, each]));
  /** @param {Switch} each @returns {Switch} */
  function headOf(each) {
    const next = heads.get(each) ?? each;
    if (next !== each) heads.set(each, headOf(next));
    return heads.get(each) ?? each;
  }
  for (const { lower, upper } of trunks.filter((trunk) => trunk.upper.level <= 2))
    heads.set(headOf(lower), headOf(upper));
  // Leaves of which nothing more is known stay together.
  const joined = new Set(trunks.flatMap(({ lower, upper }) => [lower, upper]));
  const podOf = (/** @type {Switch} */ each) => joined.has(each) && headOf(each);
  return [...groupBy([...heads.keys()], podOf).values()].map((members) => [
    members.filter(({ level }) => level === 2),
    members.filter(({ level }) => level < 2),
  ]);
}

/**
 * Flows the pods like words, under a row for each higher level.
 * @param {Switch[][]} upper the levels above the pods, highest first
 * @param {Switch[][][]} pods each as its two levels
 * @param {number} width
 * @param {number} pitch from one switch to the next
 */
function layOut(upper, pods, width, pitch) {
  /** @type {Map<Switch, Place>} */
  const places = new Map();
  const boxes = /** @type {Box[]} */ ([]);
  const labels = [];
  const size = Math.min(LARGEST, pitch - (pitch > 11 ? 4 : 2));
  const room = width - LABEL_WIDTH;
  const most = Math.max(1, Math.floor((room - 2 * PAD) / pitch));
  const widths = pods.map((pod) => Math.min(most, Math.max(...pod.map((row) => row.length))));
  const total = widths.reduce((sum, columns) => sum + columns * pitch + 3 * PAD, -PAD);
  const inOneLine = total <= room && pods.flat().every((row) => row.length <= most);
  const drop = inOneLine ? 130 : pods.length === 1 ? 70 : Math.max(14, size * 1.6);

  /** Centred, and wrapped if need be. Returns the bottom.
   * @param {Switch[]} row @param {number} left @param {number} top @param {number} span */
  function place(row, left, top, span) {
    const columns = Math.min(row.length, most);
    const step = Math.min(span / columns, 4 * pitch);
    const start = left + (span - step * (columns - 1) - size) / 2;
    row.forEach((each, i) => {
      const [x, y] = [start + (i % columns) * step, top + Math.floor(i / columns) * (size + 4)];
      places.set(each, { x: Math.round(x), y });
    });
    return top + Math.ceil(row.length / columns) * (size + 4) - 4;
  }

  let bottom = PAD;
  for (const row of upper) {
    labels.push({ text: `Level ${row[0].level}`, y: bottom });
    bottom = place(row, LABEL_WIDTH, bottom, room) + (inOneLine ? drop : 32);
  }
  const stretch = inOneLine ? Math.min(room / total, 2) : 1;
  let [left, top] = [LABEL_WIDTH + (inOneLine ? (room - total * stretch) / 2 : 0), bottom];
  pods.forEach(([spines, leaves], i) => {
    const span = widths[i] * pitch * stretch;
    if (left > LABEL_WIDTH && !inOneLine && left + span + 2 * PAD > width)
      [left, top] = [LABEL_WIDTH, bottom + PAD];
    const leafTop = spines.length ? place(spines, left + PAD, top + PAD, span) + drop : top + PAD;
    const end = (leaves.length ? place(leaves, left + PAD, leafTop, span) : leafTop) + PAD;
    if (i === 0 && spines.length) labels.push({ text: "Level 2", y: top + PAD });
    if (i === 0) labels.push({ text: "Leaves", y: leafTop });
    if (pods.length > 1) boxes.push({ x: left, y: top, width: span + 2 * PAD, height: end - top });
    bottom = Math.max(bottom, end);
    left += span + 3 * PAD;
  });
  return { places, boxes, labels, size, inOneLine, height: bottom + 2 };
}

/** In one line if the switches stay large enough to point at, and else as large as fits.
 * @param {Switch[]} switches @param {Trunk[]} trunks @param {number} width @param {number} height */
function bestLayout(switches, trunks, width, height) {
  const sorted = [...switches].sort((a, b) => b.level - a.level || naturalOrder(a.name, b.name));
  const high = sorted.filter(({ level }) => level > 2);
  const upper = [...groupBy(high, ({ level }) => level).values()];
  const pods = podsOf(sorted, trunks);
  const layouts = PITCHES.map((pitch) => layOut(upper, pods, width, pitch));
  return (
    layouts.find(({ inOneLine, size }) => inOneLine && size >= 11) ??
    layouts.find((layout) => layout.height <= height && layout.size <= 14) ??
    layouts[layouts.length - 1]
  );
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {ReturnType<typeof layOut>} layout
 * @param {Trunk[]} trunks
 * @param {Partial<CanvasRenderingContext2D>} style
 */
function drawLines(context, { places, size }, trunks, style) {
  context.save();
  Object.assign(context, style);
  context.beginPath();
  for (const { lower, upper } of trunks) {
    const [from, to] = [places.get(lower), places.get(upper)];
    if (!from || !to) continue;
    context.moveTo(from.x + size / 2, from.y);
    context.lineTo(to.x + size / 2, to.y + (from.y > to.y ? size : 0));
  }
  context.stroke();
  context.restore();
}

/** @param {CanvasRenderingContext2D} context @param {ReturnType<typeof layOut>} layout
 * @param {Trunk[]} trunks */
function drawBackground(context, layout, trunks) {
  context.fillStyle = themed("sunken");
  for (const { x, y, width, height } of layout.boxes) context.fillRect(x, y, width, height);
  context.fillStyle = themed("muted");
  context.textBaseline = "middle";
  for (const { text, y } of layout.labels) context.fillText(text, 0, y + layout.size / 2);
  const long = trunks.filter(({ upper }) => upper.level > 2);
  const allFit = layout.inOneLine && long.length <= MOST_LONG_LINES;
  const drawn = allFit ? trunks : trunks.filter(({ upper }) => upper.level <= 2);
  const globalAlpha = layout.inOneLine && drawn.length < 100 ? 0.8 : 0.35;
  drawLines(context, layout, drawn, { strokeStyle: themed("edge"), lineWidth: 0.75, globalAlpha });
}

/** @param {Box} a @param {Box} b */
const overlap = (a, b) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

/**
 * Each on a plate that hides the lines beneath, on the first side where it hides no other trouble.
 * @param {CanvasRenderingContext2D} context
 * @param {(Place & {item: Switch | OddLink})[]} troubled
 * @param {number} size
 * @param {{width: number, height: number}} room
 */
function drawNames(context, troubled, size, room) {
  const taken = troubled.map(({ x, y }) => ({ x, y, width: size, height: size }));
  const gravity = (/** @type {{item: {look: Look}}} */ { item }) => item.look.dot ?? 1;
  const sorted = [...troubled].sort((a, b) => gravity(b) - gravity(a));
  // Of those that look alike, all are named or none.
  const unnamed = sorted.length > MOST_NAMES ? gravity(sorted[MOST_NAMES]) : 0;
  for (const { item, x, y } of sorted.filter((cell) => gravity(cell) > unnamed)) {
    const [width, height, gap] = [context.measureText(item.name).width + 8, 16, size < 14 ? 10 : 4];
    const middle = { x: x + (size - width) / 2, y: y + (size - height) / 2 };
    const above = [
      { ...middle, y: y - gap - height },
      { ...middle, y: y + size + gap },
    ];
    const beside = [
      { ...middle, x: x + size + gap },
      { ...middle, x: x - gap - width },
    ];
    const plate = ("level" in item ? [...above, ...beside] : [...beside, ...above])
      .map((place) => ({ ...place, width, height }))
      .filter((box) => box.x >= 0 && box.x + width <= room.width)
      .filter((box) => box.y >= 0 && box.y + height <= room.height)
      .find((box) => !taken.some((other) => overlap(box, other)));
    if (!plate) continue;
    taken.push(plate);
    context.fillStyle = themed("card");
    context.fillRect(plate.x, plate.y, width, height);
    context.fillStyle = themed("ink");
    context.fillText(item.name, plate.x + 4, plate.y + height / 2);
  }
}

/**
 * @param {Switch[]} switches
 * @param {Trunk[]} trunks
 * @param {OddLink[]} oddLinks
 * @param {number} height that it tries to stay within
 */
export function fabricPicture(switches, trunks, oddLinks, height) {
  const description = `Fabric of ${count(switches.length, "switch", "switches")}`;
  const drawing = figure(description, (frame, width) => {
    const layout = bestLayout(switches, trunks, width, height);
    const { places, size } = layout;
    const { canvas, context } = createCanvas(width, layout.height);
    const at = (/** @type {Switch} */ each) => places.get(each) ?? { x: 0, y: 0 };
    drawBackground(context, layout, trunks);
    for (const link of oddLinks)
      drawLines(context, layout, [link], {
        strokeStyle: themed(link.look.fill ?? ""),
        lineWidth: 3,
      });

    // Each odd link has a handle at its middle, to be pointed at like a switch.
    const handles = oddLinks.map((item) => {
      const [from, to] = [at(item.lower), at(item.upper)];
      return { item, x: (from.x + to.x) / 2, y: (from.y + to.y) / 2 };
    });
    const cells = [...switches.map((item) => ({ item, ...at(item) })), ...handles];
    const paint = cellPainter(context);
    for (const { item, x, y } of cells) paint(item.look, x, y, size);
    const troubled = cells.filter(({ item }) => item.look.dot || item.look.lines);
    // Small cells need more than their colour to be found.
    for (const { item, x, y } of size < 14 ? troubled : []) {
      Object.assign(context, { strokeStyle: themed(item.look.fill ?? ""), lineWidth: 2 });
      context.beginPath();
      context.arc(x + size / 2, y + size / 2, size + 2, 0, 2 * Math.PI);
      context.stroke();
    }
    if (width > 600) drawNames(context, troubled, size, { width, height: layout.height });

    const overlay = createCanvas(width, layout.height);
    overlay.canvas.className = "overlay";
    withCursor(frame, canvas, {
      cells,
      size,
      describe: ({ item }) => [
        el("strong", {}, item.name),
        "level" in item &&
          `level ${item.level} · ${count(item.nodes, "node")} · ${count(item.samples, "sample")}`,
        ...item.notes,
      ],
      href: ({ item }) => item.href,
      onPoint(cell) {
        const own = trunks.filter(({ lower, upper }) =>
          [lower, upper].some((end) => end === cell?.item),
        );
        overlay.context.clearRect(0, 0, width, layout.height);
        drawLines(overlay.context, layout, own, { strokeStyle: themed("accent"), lineWidth: 1 });
      },
    });
    frame.append(overlay.canvas);
  });
  const looks = new Set([...switches, ...oddLinks].map(({ look }) => look));
  return [drawing, legend([...looks].map((look) => [swatch(look), look.label]))];
}
