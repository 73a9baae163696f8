// What is open, what awaits confirmation, what is over, and what is silenced.

import { get } from "../api.js";
import { put } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { silenceButton } from "../parts/actions.js";
import { card, empty, heading } from "../parts/basics.js";
import { listFilters } from "../parts/controls.js";
import { incidentList } from "../parts/events.js";
import { periodOf, periodText } from "../parts/period.js";
import { portion } from "../parts/portion.js";
import { silencesCard, silencesOn } from "../parts/silences.js";

/** @import { Route } from "../lib/route.js" */
/** @import { Incident } from "../types.js" */

const PAGE = 100;

/** @param {Route} route */
export async function load({ params }) {
  const { nodes } = params;
  const period = periodOf({ ...params, since: params.since ?? "all" }, "");
  const [{ incidents }, { silences }, named] = await Promise.all([
    get("incidents", { all: true, suspects: true, nodes, ...period }),
    get("silences"),
    nodes ? get("nodes", { nodes }) : null,
  ]);
  const names = named?.nodes.map(({ name }) => name) ?? [];
  return { params, period, incidents, silences: silencesOn(silences, names) };
}

/** @param {HTMLElement} root @param {Awaited<ReturnType<typeof load>>} data */
export function render(root, { params, period, incidents, silences }) {
  /** @param {string[]} states */
  const inState = (...states) => incidents.filter(({ state }) => states.includes(state));
  /** @param {string} title @param {Incident[]} some @param {string} [remark] */
  const section = (title, some, remark) =>
    some.length > 0 &&
    card(
      title,
      remark ?? count(some.length, "incident"),
      portion(title.toLowerCase(), some, PAGE, incidentList),
    );
  const filtered = params.nodes || period.since || period.until;
  const detail =
    filtered && `Only those on ${params.nodes ?? "any node"} during ${periodText(period)}`;
  put(
    root,
    heading("Incidents", detail, silenceButton(params.nodes ?? "")),
    listFilters(params),
    section("Open", inState("open")) ||
      card("Open", null, empty(filtered ? "None of these is open." : "No incident is open.")),
    section(
      "Suspected",
      inState("suspect"),
      "Nobody is alerted until later measurements confirm these",
    ),
    silencesCard(silences),
    section("Accepted", inState("accepted"), "Their levels now count as normal"),
    section("Closed", inState("resolved", "dismissed")),
  );
}
