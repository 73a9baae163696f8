// Two nodes: the way from each to the other, and where each of them stands.

import { get, ifMissing } from "../api.js";
import { el, put } from "../lib/dom.js";
import { distanceText, quantity } from "../lib/format.js";
import { chooseMeasure, measureName } from "../lib/measures.js";
import { card, empty, heading, table } from "../parts/basics.js";
import { incidentList, nodesLink } from "../parts/events.js";
import { hopList } from "../parts/hops.js";
import { pathName } from "../parts/paths.js";

/** @import { Route } from "../lib/route.js" */
/** @import { Way } from "../types.js" */

/** @param {Route} route */
export async function load({ id, params }) {
  const { time } = params;
  const measure = chooseMeasure((await get("measures")).measures, params.measure);
  const wayOf = (/** @type {string} */ path) => get("fabric", { path, time, rail: measure?.rail });
  const there = await wayOf(id);
  const names = [there.from, there.to];
  const [back, nodes, told] = await Promise.all([
    wayOf(`${there.to},${there.from}`),
    Promise.all(names.map((name) => get("node", { name, time }).catch(ifMissing))),
    get("incidents", { nodes: id, all: !!time, since: time, until: time }).catch(ifMissing),
  ]);
  return {
    measure,
    there,
    back,
    nodes: nodes.filter((node) => !!node),
    incidents: told?.incidents ?? [],
  };
}

/** @param {Way} way */
function wayCard({ from, to, path, hops }) {
  const content =
    path === "unknown" ? empty("The switch of one of them is not known.") : hopList(hops);
  return card(`From ${from} to ${to}`, pathName(path), content);
}

/** @param {HTMLElement} root @param {Awaited<ReturnType<typeof load>>} data */
export function render(root, { measure, there, back, nodes, incidents }) {
  const rows = nodes.map(({ name, measures }) => ({
    ...measures.find(({ id }) => id === measure?.id),
    name,
  }));
  const standings = table("Where each end stands", rows, [
    { title: "Node", cell: ({ name }) => nodesLink(name) },
    { title: "Value", cell: ({ value }) => quantity(value, measure?.unit), style: "number" },
    { title: "From expected", cell: distanceText, style: "number" },
  ]);
  put(
    root,
    heading(`${there.from} and ${there.to}`),
    wayCard(there),
    back.routed && wayCard(back),
    el(
      "div",
      "tiles wide",
      measure && card("Each end, with all its partners", measureName(measure), standings),
      card(
        "Incidents on either",
        null,
        incidents.length ? incidentList(incidents) : empty("None."),
      ),
    ),
  );
}
