// Incidents, marks and changed facts: as lists of sentences, and as flags on a time axis.

import { dotted, el } from "../lib/dom.js";
import { change, count, duration } from "../lib/format.js";
import { folded } from "../lib/hostlist.js";
import { quantityName } from "../lib/measures.js";
import { carried, toItem, toView } from "../lib/route.js";
import { DAY_S, ago, iso, now, seconds, when } from "../lib/time.js";
import { deleteMarkButton } from "./actions.js";
import { empty, link, toneOf, unbroken } from "./basics.js";
import { icon } from "./icons.js";

/** @import { Child } from "../lib/dom.js" */
/** @import { Flag } from "../charts/time.js" */
/** @import { Cause, Change, Incident } from "../types.js" */

const DATE_OR_QUANTITY = /\b(\d{4}-\d\d-\d\d|[\d.]+ (?:us|MB\/s|[KMG]iB|B))\b/;

/** Whether it sets some nodes apart, as what a whole stack or cluster shares does not.
 * @param {Incident} incident */
export function isLocal({ scope }) {
  return ["node", "link", "switch", "group"].includes(scope);
}

/** @param {Incident} incident */
export function incidentTone({ state, severity }) {
  return toneOf(state === "open" ? severity : state);
}

/** @param {Incident} incident */
export function incidentState({ state, severity, merged_into }) {
  if (merged_into) return `merged into ${merged_into}`;
  return state === "open" ? severity : state;
}

/** The summary, with what went wrong where set off from the particulars.
 * @param {Incident} incident */
export function summaryOf({ summary }) {
  const end = summary.search(/ since |(?<=[.:]) |$/);
  const [gist, rest] = [summary.slice(0, end), summary.slice(end)].map((part) =>
    unbroken(part, DATE_OR_QUANTITY),
  );
  return [el("strong", {}, gist), el("span", "particulars", rest)];
}

/** @param {Incident} incident @param {Child} [remark] */
function incidentItem(incident, remark) {
  const { id, began, resolved } = incident;
  const lasted = resolved && `lasted ${duration(seconds(resolved) - seconds(began))}`;
  const details = dotted(
    el("span", "toned", incidentState(incident)),
    `#${id}`,
    `${incident.kind} ${incident.scope}`,
    resolved ? ["began ", when(began)] : ["began ", ago(began)],
    lasted,
    incident.acked && "acknowledged",
    incident.silenced && "silenced",
    remark,
  );
  const size = incident.change != null && change(incident.change);
  return el(
    "li",
    incidentTone(incident),
    icon(incidentTone(incident)),
    el("a", { class: "sentence", href: toItem("incident", id) }, summaryOf(incident)),
    el("strong", { class: "wide-only", title: size && quantityName(incident) }, size),
    el("div", "small", details),
  );
}

/**
 * @template {Incident} I
 * @param {I[]} incidents
 * @param {(incident: I) => Child} [remarkOf]
 */
export function incidentList(incidents, remarkOf) {
  const items = incidents.map((incident) => incidentItem(incident, remarkOf?.(incident)));
  return el("ul", "items", items);
}

/** A line each, for when they are many. @param {Incident[]} incidents */
export function incidentLines(incidents) {
  const items = incidents.map((incident) => {
    const { id, summary, began, acked, silenced } = incident;
    const tone = incidentTone(incident);
    const state = dotted(acked && "acknowledged", silenced && "silenced", ago(began));
    return el(
      "li",
      tone,
      icon(tone),
      el("span", "unseen", incidentState(incident)),
      el(
        "a",
        { class: "sentence", href: toItem("incident", id), title: summary },
        summaryOf(incident),
      ),
      el("span", "muted nowrap wide-only", state),
    );
  });
  return el("ul", "items lines", items);
}

/** @param {Change | Cause} item */
export function changeText({ type, text, fact, from, to }) {
  return type === "mark" ? (text ?? "") : `${fact}: ${from ?? "none"} → ${to ?? "none"}`;
}

/** A link's facts are named as "leaf1:5--spine1:1.rate". @param {string} [fact] */
const linkOf = (fact = "") => /^(.*:\d+--.*:\d+)\.\w+$/.exec(fact)?.[1];

/** The comparison of before and after. @param {Change} item */
function comparisonOf({ type, id, time, nodes, fact }) {
  const cable = linkOf(fact);
  if (cable) return toItem("link", cable);
  if (type === "mark") return toView("compare", { by: "mark", mark: id });
  const week = (/** @type {number} */ sign) => iso(seconds(time) + sign * 7 * DAY_S);
  return toView("compare", {
    by: "time",
    a: `${week(-1)}..${time}`,
    b: `${time}..${week(1)}`,
    nodes,
  });
}

/** @param {Change} item */
function placeOf({ nodes, node_count, stack, part, switch: switchName }) {
  if (!nodes && part) return `one ${part}`;
  if (switchName) return `switch ${switchName}`;
  if (!nodes) return stack ?? "whole cluster";
  return node_count > 1 && nodes.length > 24 ? count(node_count, "node") : folded(nodes);
}

/** @param {Change[]} changes */
export function changeList(changes) {
  if (!changes.length) return empty("No recorded change.");
  const items = changes.map((item) =>
    el(
      "li",
      {},
      icon(item.type === "mark" ? "mark" : "fact"),
      el("a", { class: "sentence", href: comparisonOf(item) }, changeText(item)),
      item.type === "mark" && deleteMarkButton(item),
      el("div", "small", dotted(when(item.time), placeOf(item), item.who)),
    ),
  );
  return el("ul", "items", items);
}

/**
 * @param {Incident[]} incidents
 * @param {Change[]} changes
 * @returns {Flag[]}
 */
export function flagsOf(incidents, changes) {
  /** @param {Incident} incident @returns {Flag} */
  function ofIncident({ id, began, resolved, state, severity, summary }) {
    const tone = toneOf(severity);
    const until_s = resolved ? seconds(resolved) : now();
    const href = toItem("incident", id);
    const kind = state === "suspect" ? state : `${severity} incident`;
    return { time_s: seconds(began), until_s, shape: tone, tone, kind, text: summary, href };
  }
  /** @param {Change} item @returns {Flag} */
  function ofChange(item) {
    const mark = item.type === "mark";
    return {
      time_s: seconds(item.time),
      shape: mark ? "mark" : "fact",
      tone: mark ? "info" : "unknown",
      kind: mark ? "mark" : "changed fact",
      text: `${changeText(item)} (${placeOf(item)})`,
      href: comparisonOf(item),
    };
  }
  const rank = (/** @type {Flag} */ flag) =>
    ["critical", "warning", "info", "unknown"].indexOf(flag.tone);
  const told = incidents.filter((incident) => !incident.merged_into && !incident.watch);
  return [...told.map(ofIncident), ...changes.map(ofChange)].sort((a, b) => rank(a) - rank(b));
}

/** A link to a node, or to the list of several. @param {string | null | undefined} nodes */
export function nodesLink(nodes, length = 40) {
  if (!nodes) return null;
  const several = /[[,]/.test(nodes);
  const href = several
    ? toView("nodes", { ...carried(), nodes })
    : toItem("node", nodes, carried());
  return link(href, folded(nodes, length));
}
