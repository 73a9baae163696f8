// Silences and accepted levels, shown wherever their nodes are.

import { get } from "../api.js";
import { namesIn } from "../lib/hostlist.js";
import { seconds, when } from "../lib/time.js";
import { unsilenceButton } from "./actions.js";
import { card, table } from "./basics.js";
import { isLocal, nodesLink } from "./events.js";

/** @import { Incident, Silence } from "../types.js" */

/** Those that cover any of the nodes. With no names, all. @param {Silence[]} silences
 * @param {string[]} names */
export function silencesOn(silences, names) {
  const wanted = new Set(names);
  const covers = (/** @type {string} */ list) => namesIn(list).some((name) => wanted.has(name));
  return silences.filter(({ nodes }) => !nodes || !names.length || covers(nodes));
}

/** Gives a node's silence that lasts longest. @param {Silence[]} silences */
export function silenceFinder(silences) {
  const sorted = [...silences].sort((a, b) => seconds(b.until) - seconds(a.until));
  const covered = sorted.map(({ nodes }) => nodes && new Set(namesIn(nodes)));
  return (/** @type {string} */ name) => sorted.find((_, i) => !covered[i] || covered[i].has(name));
}

/** The incidents that set each node apart, by its name. @param {Incident[]} incidents */
export function incidentsByNode(incidents) {
  /** @type {Map<string, Incident[]>} */
  const byNode = new Map();
  for (const incident of incidents.filter((each) => isLocal(each) && !each.merged_into)) {
    for (const name of incident.nodes) byNode.set(name, [...(byNode.get(name) ?? []), incident]);
  }
  return byNode;
}

/** What admins have said of the nodes, as it stood at a time. @param {string} [time] */
export async function loadRemarks(time) {
  const [{ silences }, { incidents }] = await Promise.all([
    time ? { silences: [] } : get("silences"),
    get("incidents", { all: true, until: time }),
  ]);
  const wasAccepted = (/** @type {Incident} */ { state, resolved }) =>
    state === "accepted" && !(time && resolved && seconds(resolved) > seconds(time));
  return { silences, accepted: incidents.filter(wasAccepted) };
}

/** @param {Silence[]} silences */
export function silencesCard(silences) {
  const list = table("Silences", silences, [
    { title: "Nodes", cell: ({ nodes }) => nodesLink(nodes) ?? "everything", style: "long" },
    { title: "Until", cell: ({ until }) => when(until) },
    { title: "By", cell: ({ who }) => who, style: "long" },
    { title: "Reason", cell: ({ reason }) => reason, style: "long", optional: true },
    { title: "Action", cell: unsilenceButton, style: "number" },
  ]);
  return silences.length > 0 && card("Silences", "Nobody is alerted about these nodes", list);
}
