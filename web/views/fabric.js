// The switches and their links, for each rail, now or at a past time.

import { get } from "../api.js";
import { fabricPicture } from "../charts/fabric.js";
import { swatch } from "../charts/heat.js";
import { dotted, el, put } from "../lib/dom.js";
import { count, number } from "../lib/format.js";
import { namesIn, naturalOrder } from "../lib/hostlist.js";
import { firstOf } from "../lib/measures.js";
import { adjust, carried, toItem, toView } from "../lib/route.js";
import { stretchOf } from "../lib/time.js";
import { card, command, empty, heading, link, prose, table, tiles } from "../parts/basics.js";
import { segments, select } from "../parts/controls.js";
import { incidentLines } from "../parts/events.js";
import { icon } from "../parts/icons.js";
import { timeControls } from "../parts/period.js";
import { portion } from "../parts/portion.js";

/** @import { OddLink, Switch } from "../charts/fabric.js" */
/** @import { Look } from "../charts/heat.js" */
/** @import { Route } from "../lib/route.js" */
/** @import { Incident, Oddity, SwitchMap } from "../types.js" */

const MOST_LISTED = 12;
const MOST_NOTES = 3;

/** The gravest first. @type {Record<string, Look>} */
const LOOKS = {
  missing: { label: "missing", fill: "heat-4", lines: "cross" },
  fault: { label: "at fault", fill: "heat-3", dot: 0.22 },
  degraded: { label: "degraded", fill: "heat-2", dot: 0.12 },
  suspect: { label: "suspected", fill: "heat-1", dot: 0.08 },
  odd: { label: "worth a look", fill: "heat-better" },
  unmeasured: { label: "not measured" },
  well: { label: "no fault found", fill: "heat-0" },
};

/** @param {Route} route */
export async function load({ params }) {
  const { time } = params;
  const [map, { incidents }, { measures }] = await Promise.all([
    get("switches", { time }),
    get("incidents", { suspects: !time, all: !!time, since: time, until: time }),
    get("measures"),
  ]);
  const own = incidents.filter(
    ({ scope, merged_into }) => ["switch", "link"].includes(scope) && !merged_into,
  );
  // In a large fabric something is always suspected, which would drown what is known.
  const confirmed = own.filter(({ state }) => state !== "suspect");
  const suspects = own.length - confirmed.length;
  const shown = params.suspects ? own : confirmed;
  return { params, map, incidents: shown, suspects, first: firstOf(measures) };
}

/** @typedef {Awaited<ReturnType<typeof load>>} Data */

/** The two devices in a link's name, or none. @param {string} name */
const endsOf = (name) => /^(.*):\d+--(.*):\d+$/.exec(name)?.slice(1) ?? [];

/** @param {Oddity} oddity */
function lookOfOddity({ kind }) {
  if (kind === "gone" || kind === "switch_lost") return LOOKS.missing;
  return ["trained_down", "flapping", "errors", "slow_link"].includes(kind)
    ? LOOKS.degraded
    : LOOKS.odd;
}

/**
 * What is wrong with each switch and link, by its name. A node's cable counts for its leaf.
 * @param {Data} data
 */
function troublesOf({ map, incidents }) {
  const switches = new Set(map.switches.map(({ name }) => name));
  const order = Object.values(LOOKS);
  /** @type {Map<string, {look: Look, notes: string[]}>} */
  const troubles = new Map();
  /** @param {string} name @param {Look} look @param {string} note */
  function add(name, look, note) {
    const [lower, upper] = endsOf(name);
    if (upper && !switches.has(lower)) [name, look] = [upper, LOOKS.odd];
    const trouble = troubles.get(name) ?? { look, notes: [] };
    if (order.indexOf(look) < order.indexOf(trouble.look)) trouble.look = look;
    if (trouble.notes.length < MOST_NOTES) trouble.notes.push(note);
    troubles.set(name, trouble);
  }
  for (const { id, state, scope, culprit } of incidents) {
    // Parallel switches are named by their hostlist.
    const names = scope === "switch" && !switches.has(culprit) ? namesIn(culprit) : [culprit];
    for (const name of names)
      add(name, state === "suspect" ? LOOKS.suspect : LOOKS.fault, `incident ${id}`);
  }
  for (const oddity of map.odd)
    for (const name of oddity.names) add(name, lookOfOddity(oddity), oddity.text);
  return troubles;
}

/** The leaves of a rail, and all that is above them. @param {SwitchMap} map @param {string} [rail] */
function indexesOn({ switches, trunks }, rail) {
  const chosen = new Set(
    switches.flatMap(({ rails }, i) => (!rail || rails.includes(rail) ? i : [])),
  );
  const rising = [...trunks].sort(([a], [b]) => switches[a].level - switches[b].level);
  for (const [lower, upper] of rising) if (chosen.has(lower)) chosen.add(upper);
  return chosen;
}

/** @param {Data} data */
function graphOf(data) {
  const { params, map } = data;
  const troubles = troublesOf(data);
  const chosen = indexesOn(map, params.rail);
  const kept = carried();
  /** @type {Switch[]} */
  const all = map.switches.map(({ name, level, nodes, samples }) => {
    const { look, notes } = troubles.get(name) ?? {
      look: samples ? LOOKS.well : LOOKS.unmeasured,
      notes: [],
    };
    return { name, level, nodes, samples, look, notes, href: toItem("switch", name, kept) };
  });
  const switches = all.filter((_, i) => chosen.has(i));
  const trunks = map.trunks
    .filter(([lower, upper]) => chosen.has(lower) && chosen.has(upper))
    .map(([lower, upper, cables]) => ({ lower: all[lower], upper: all[upper], cables }));

  const byName = new Map(switches.map((each) => [each.name, each]));
  /** @type {OddLink[]} */
  const oddLinks = [...troubles].flatMap(([name, trouble]) => {
    const [lower, upper] = endsOf(name).map((end) => byName.get(end));
    return lower && upper
      ? { name, lower, upper, href: toItem("link", name, kept), ...trouble }
      : [];
  });
  return { switches, trunks, oddLinks };
}

/** @param {Oddity[]} odd */
function oddCard(odd) {
  /** @param {Oddity} oddity */
  function itemOf(oddity) {
    const { names, text } = oddity;
    const tone = lookOfOddity(oddity) === LOOKS.odd ? "info" : "warning";
    const href = names.length === 1 && toView("search", { for: names[0] });
    return el(
      "li",
      tone,
      icon(tone),
      el(href ? "a" : "span", { class: "sentence", href }, prose(text)),
    );
  }
  const list = portion("odd", odd, MOST_LISTED, (rows) => el("ul", "items", rows.map(itemOf)));
  return odd.length > 0 && card("What the fabric’s own tools show", null, list);
}

/** The picture in words. @param {Switch[]} switches */
function switchesCard(switches) {
  const order = Object.values(LOOKS);
  const rank = (/** @type {Switch} */ { look }) => order.indexOf(look);
  const sorted = [...switches].sort((a, b) => rank(a) - rank(b) || naturalOrder(a.name, b.name));
  const list = portion("switches", sorted, MOST_LISTED, (rows) =>
    table("Switches", rows, [
      { title: "Switch", cell: ({ name, href }) => link(href, name), style: "long" },
      {
        title: "State",
        cell: ({ look }) => el("span", "row unwrapped", swatch(look), look.label),
        style: "nowrap",
      },
      { title: "Level", cell: ({ level }) => level, style: "number wide-only" },
      { title: "Nodes", cell: ({ nodes }) => number(nodes), style: "number wide-only" },
      { title: "Samples", cell: ({ samples }) => number(samples), style: "number wide-only" },
    ]),
  );
  return card("Switches", "Those that need a look come first", list);
}

function noFabricCard() {
  return card(
    "No switch is known",
    null,
    el(
      "p",
      {},
      "Switches come from the scheduler’s topology, and cables from the fabric’s own tools:",
    ),
    command("ibnetdiscover | plumbline import -"),
  );
}

/** @param {HTMLElement} root @param {Data} data */
export function render(root, data) {
  const { params, map, incidents, suspects, first } = data;
  if (!map.switches.length) return put(root, heading("Fabric"), noFabricCard());
  const { switches, trunks, oddLinks } = graphOf(data);
  const rails = [...new Set(map.switches.flatMap((each) => each.rails))].sort(naturalOrder);
  const cables = trunks.reduce((sum, trunk) => sum + trunk.cables, 0);
  const size = dotted(
    count(switches.length, "switch", "switches"),
    cables > 0 && `${number(cables)} links between them`,
  );
  const measured = map.since && `Samples of ${stretchOf(map.since, map.time)}`;
  const certainty = segments("Show", [
    ["Confirmed", { suspects: null }, !params.suspects],
    [`With ${count(suspects, "suspect")}`, { suspects: true }, !!params.suspects],
  ]);
  put(
    root,
    heading("Fabric", null, suspects > 0 && certainty),
    el(
      "div",
      "controls",
      (rails.length > 1 || params.rail) &&
        select("Rail", [["", "all"], ...rails], params.rail, (rail) => adjust({ rail })),
      timeControls(params, first ?? "30d"),
    ),
    card(
      size,
      dotted(measured || "No pair has been measured", "point at a switch to see its links"),
      switches.length
        ? fabricPicture(switches, trunks, oddLinks, 640)
        : empty(`No switch has a rail named ${params.rail}.`),
    ),
    incidents.length > 0 &&
      card(
        "Incidents on switches and links",
        null,
        portion("incidents", incidents, MOST_LISTED, incidentLines),
      ),
    tiles("wide ragged", oddCard(map.odd), switchesCard(switches)),
  );
}
