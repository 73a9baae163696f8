// Every node, or those of a hostlist, with when it was last measured.

import { get } from "../api.js";
import { dotted, el, put } from "../lib/dom.js";
import { count, number, words } from "../lib/format.js";
import { hostlist } from "../lib/hostlist.js";
import { groupBy } from "../lib/measures.js";
import { carried, toItem, toSame, toView } from "../lib/route.js";
import { ago, seconds, when } from "../lib/time.js";
import { markButton, runButton, silenceButton, verifyButton } from "../parts/actions.js";
import { card, empty, heading, link, numbered, stateBadge, table } from "../parts/basics.js";
import { segments, textParam } from "../parts/controls.js";
import { periodOf, periodPicker, periodText } from "../parts/period.js";
import { incidentsByNode, silenceFinder } from "../parts/silences.js";

/** @import { Params, Route } from "../lib/route.js" */
/** @import { Incident, NodeState, Silence, Status } from "../types.js" */

const PAGE = 100;
// Yesterday's job may have met an incident that has ended since.
const PERIOD = "7d";

/** @param {Route} route @param {Status} status */
export async function load({ params }, status) {
  const period = periodOf(params, PERIOD);
  const [all, { incidents }, { silences }] = await Promise.all([
    get("nodes", { nodes: params.nodes }),
    get("incidents", { all: true, until: period.until }),
    get("silences"),
  ]);
  const nodes = all.nodes.filter((node) => !params.switch || node.switch === params.switch);
  // An accepted level lasts, however long ago its incident was closed.
  const bears = (/** @type {Incident} */ { state, resolved }) =>
    !resolved ||
    !period.since ||
    state === "accepted" ||
    seconds(resolved) >= seconds(period.since);
  return { params, period, status, nodes, incidents: incidents.filter(bears), silences };
}

/** @typedef {NodeState & {troubles: Incident[], silence?: Silence}} Row */

/** @param {Row} node */
function incidentsOf({ troubles }) {
  const links = troubles.map(({ id, state, resolved }) => [
    numbered("incident", id),
    resolved && el("span", "muted", state === "accepted" ? " accepted " : " ended ", ago(resolved)),
  ]);
  return links.length > 0 && dotted(...links);
}

/** @param {Row[]} nodes */
function nodeTable(nodes) {
  return table("Nodes", nodes, [
    {
      title: "Node",
      cell: ({ name }) => link(toItem("node", name, carried()), name),
      style: "nowrap",
    },
    { title: "Coverage", cell: (node) => stateBadge(node.retired ? "retired" : node.coverage) },
    {
      title: "Measured",
      cell: (node) =>
        (node.last_measured || node.coverage !== "unwatched") && ago(node.last_measured),
      optional: true,
    },
    { title: "Incidents", cell: incidentsOf, optional: true },
    {
      title: "Silenced until",
      cell: ({ silence }) => silence && el("span", { title: silence.reason }, when(silence.until)),
      optional: true,
    },
    { title: "Group", cell: (node) => node.group, style: "wide-only" },
    {
      title: "Switch",
      cell: (node) => node.switch && link(toItem("switch", node.switch, carried()), node.switch),
      style: "wide-only",
      optional: true,
    },
    { title: "Scheduler", cell: (node) => words(node.state), style: "wide-only" },
    { title: "Note", cell: (node) => node.reason ?? node.why, style: "wide-only", optional: true },
  ]);
}

/** @param {number} page from 0 @param {number} total */
function pager(page, total) {
  const [first, last] = [page * PAGE + 1, Math.min(total, (page + 1) * PAGE)];
  return dotted(
    page > 0 && link(toSame({ page: page - 1 }), "Previous"),
    `${number(first)} to ${number(last)}`,
    last < total && link(toSame({ page: page + 1 }), "Next"),
  );
}

/** @param {HTMLElement} root @param {Awaited<ReturnType<typeof load>>} data */
export function render(root, data) {
  const { params, period, status } = data;
  const [byNode, silenceOf] = [incidentsByNode(data.incidents), silenceFinder(data.silences)];
  const nodes = data.nodes.map((node) => ({
    ...node,
    troubles: byNode.get(node.name) ?? [],
    silence: silenceOf(node.name),
  }));
  const kinds = groupBy(nodes, (node) => node.coverage);
  const subsets = {
    in_incidents: nodes.filter(({ troubles }) => troubles.some(({ state }) => state === "open")),
    had_incidents: nodes.filter(({ troubles }) => troubles.some(({ resolved }) => resolved)),
    silenced: nodes.filter(({ silence }) => silence),
  };
  for (const [kind, members] of Object.entries(subsets))
    if (members.length) kinds.set(kind, members);
  const shown = params.coverage ? (kinds.get(params.coverage) ?? []) : nodes;
  const page = Math.max(
    0,
    Math.min(Math.floor(Number(params.page)) || 0, Math.ceil(shown.length / PAGE) - 1),
  );
  const narrowed = params.nodes || params.switch || params.coverage;
  const list = narrowed ? hostlist(shown.map((node) => node.name)) : "";

  /** @param {string | undefined} coverage @param {NodeState[]} members @returns {[string, Params, boolean]} */
  const filter = (coverage, members) => [
    `${words(coverage ?? "all")} ${number(members.length)}`,
    { coverage, page: null },
    coverage === params.coverage,
  ];
  put(
    root,
    heading(
      params.switch ? `Nodes of switch ${params.switch}` : "Nodes",
      list &&
        dotted(
          link(toView("map", { ...carried(), nodes: list }), "Show on the map"),
          link(toView("incidents", { nodes: list }), "Their incidents"),
          link(
            toView("why", { nodes: list, since: params.since, until: params.until }),
            "Why was a job on them slow?",
          ),
        ),
      [
        runButton(status, list),
        verifyButton(status, list),
        markButton(list),
        list && silenceButton(list),
      ],
    ),
    el(
      "div",
      "controls",
      textParam("Hostlist", "nodes", params.nodes, "cn[001-016]"),
      segments("Coverage", [
        filter(undefined, nodes),
        ...[...kinds].map((kind) => filter(...kind)),
      ]),
      periodPicker(period),
    ),
    card(
      count(shown.length, "node"),
      dotted(
        `Incidents of ${periodText(period)}`,
        shown.length > PAGE && pager(page, shown.length),
      ),
      shown.length
        ? nodeTable(shown.slice(page * PAGE, (page + 1) * PAGE))
        : empty("No such nodes."),
    ),
  );
}
