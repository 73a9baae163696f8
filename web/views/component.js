// One switch or link: its rate, errors and recabling, and the pairs that crossed it.

import { get } from "../api.js";
import { dotted, el, put } from "../lib/dom.js";
import { capital, count, number } from "../lib/format.js";
import { namesIn } from "../lib/hostlist.js";
import { chooseMeasure } from "../lib/measures.js";
import { toView } from "../lib/route.js";
import { when } from "../lib/time.js";
import { markButton, silenceButton } from "../parts/actions.js";
import { badge, card, empty, figures, heading, link, table } from "../parts/basics.js";
import { measurePicker } from "../parts/controls.js";
import { crossedCard, loadCrossed, wayCard } from "../parts/crossed.js";
import { flagsOf, incidentList, incidentTone, nodesLink } from "../parts/events.js";
import { addressOfPart, isDegraded, rateText } from "../parts/hops.js";
import { icon } from "../parts/icons.js";
import { periodOf, periodPicker } from "../parts/period.js";
import { portion } from "../parts/portion.js";

/** @import { Route } from "../lib/route.js" */
/** @import { Component, Incident, Link } from "../types.js" */

const PERIOD = "7d";
const MOST_ROWS = 10;

/** Its own, those of a set that it is in, and those of its links.
 * @param {Component} component @param {Incident} incident */
function concerns({ name, links }, { scope, culprit }) {
  if (scope === "switch") return culprit === name || namesIn(culprit).includes(name);
  return scope === "link" && (culprit === name || links.some((each) => each.name === culprit));
}

/** @param {Route} route */
export async function load({ id, params }) {
  const [component, all, told] = await Promise.all([
    get("fabric", { name: id, time: params.time ?? params.until }),
    get("measures"),
    get("incidents", { all: true, suspects: true }),
  ]);
  const incidents = told.incidents.filter((incident) => concerns(component, incident));
  const measures = all.measures.filter(({ paired }) => paired);
  // A link from elsewhere may carry a measure that is not of pairs.
  const named = params.measure ? chooseMeasure(all.measures, params.measure) : undefined;
  const blamed = measures.find((each) => each.id === incidents[0]?.measure);
  const measure = (named?.paired && named) || blamed || chooseMeasure(measures, undefined);
  const period = periodOf(params, PERIOD, measure?.last);
  const since = period.since ?? measure?.first;
  const crossings = await loadCrossed(component, { measure: measure?.id, ...period, since });
  return { component, incidents, measures, measure, period, crossings };
}

/** @param {Partial<Link>} cable */
const rateOf = (cable) => (isDegraded(cable) ? badge("warning", rateText(cable)) : rateText(cable));

/** @param {Component} component */
function figuresOf(component) {
  const { kind, name, level, guid, description, parent, members, nodes, node_count, since } =
    component;
  const under = {
    label: kind === "link" ? "Nodes under its lower end" : "Nodes under it",
    value: number(node_count),
    detail: nodesLink(nodes),
  };
  if (kind === "link") {
    const [rate, former] = rateText(component).split(", ");
    const detail = dotted(former, since && ["since ", when(since)]);
    return figures([{ label: "Rate", value: rate || "unknown", detail }, under]);
  }
  const memberLinks = dotted(...members.map((each) => link(addressOfPart("switch", each), each)));
  return figures([
    {
      label: "Level",
      value: level,
      detail: parent && ["under ", link(addressOfPart("switch", parent), parent)],
    },
    members.length > 0 && {
      label: "Parallel switches",
      value: members.length,
      detail: memberLinks,
    },
    under,
    !!guid && {
      label: "GUID",
      value: el("code", {}, guid),
      detail: description !== name && description,
    },
  ]);
}

/** @param {Component} component */
function linksCard({ kind, name, links }) {
  if (kind === "link" || !links.length) return null;
  const rows = links
    .map((cable) => {
      const own = cable.ends[1].device === name ? 1 : 0;
      return { cable, own: cable.ends[own], far: cable.ends[1 - own], leadsUp: own === 0 };
    })
    .sort(
      (a, b) =>
        Number(isDegraded(b.cable)) - Number(isDegraded(a.cable)) ||
        Number(b.leadsUp) - Number(a.leadsUp) ||
        a.own.port - b.own.port,
    );
  const list = portion("links", rows, MOST_ROWS, (shown) =>
    table("Its links", shown, [
      { title: "Port", cell: ({ own }) => own.port },
      {
        title: "To",
        cell: ({ cable, far }) =>
          link(addressOfPart("link", cable.name), `${far.device}:${far.port}`),
        style: "long",
      },
      { title: "Rate", cell: ({ cable }) => rateOf(cable) },
    ]),
  );
  return card("Links", count(links.length, "link"), list);
}

/** @param {Component} component */
function errorsCard({ errors }) {
  const list = portion("errors", errors, MOST_ROWS, (rows) =>
    table("Errors", rows, [
      { title: "When", cell: ({ time }) => when(time) },
      {
        title: "Counter",
        cell: ({ counter, port }) => [counter, el("div", "muted small", port)],
        style: "long",
      },
      { title: "Rose by", cell: ({ delta }) => number(delta), style: "number" },
    ]),
  );
  return card("Errors", null, errors.length ? list : empty("No counter has been seen to rise."));
}

/** @param {Component} component */
function historyCard({ name, history }) {
  const list = portion("history", history, MOST_ROWS, (rows) => {
    const items = rows.map((row) =>
      el(
        "li",
        {},
        icon("fact"),
        el("span", {}, `${capital(row.what)}: ${row.from ?? "none"} → ${row.to ?? "none"}`),
        el("div", "small", dotted(when(row.time), row.name !== name && row.name)),
      ),
    );
    return el("ul", "items", items);
  });
  return card("Changes and recabling", null, history.length ? list : empty("No recorded change."));
}

/** @param {HTMLElement} root @param {Awaited<ReturnType<typeof load>>} data */
export function render(root, { component, incidents, measures, measure, period, crossings }) {
  const { kind, name, level, nodes, defects } = component;
  const open = incidents.find(({ state, culprit }) => state === "open" && culprit === name);
  const lasting = defects.filter(({ until }) => !until);
  const controls =
    measure && el("div", "controls", measurePicker(measures, measure), periodPicker(period));
  const actions = [
    markButton("", component.ends?.[level ? 0 : 1].device ?? name),
    nodes && silenceButton(nodes),
  ];
  put(
    root,
    heading(
      `${capital(kind)} ${name}`,
      link(toView("fabric", { time: period.until }), "The whole fabric"),
      actions,
    ),
    el(
      "section",
      "card",
      figuresOf(component),
      lasting.map(({ text }) => el("p", "toned warning", text)),
    ),
    incidents.length > 0 &&
      card("Incidents", null, portion("incidents", incidents, MOST_ROWS, incidentList)),
    wayCard(
      crossings,
      open
        ? incidentTone(open)
        : lasting.some((defect) => defect.name === name)
          ? "warning"
          : "info",
    ),
    el(
      "div",
      "columns",
      el(
        "div",
        "stack",
        crossedCard(crossings, flagsOf(incidents, []), controls),
        linksCard(component),
      ),
      el("div", "stack", errorsCard(component), historyCard(component)),
    ),
  );
}
