// One node: its history beside its group's, how it differs from its group, its rails and its jobs.

import { get } from "../api.js";
import { pen } from "../charts/figure.js";
import { failureChart, peersLine, timeChart, trendLine, withoutBand } from "../charts/time.js";
import { dotted, el, put } from "../lib/dom.js";
import { naturalOrder } from "../lib/hostlist.js";
import { count, distanceText, number, percent, quantity, words } from "../lib/format.js";
import {
  chooseMeasure,
  distinction,
  facetsBut,
  groupBy,
  harm,
  lastOf,
  measureName,
  measureOrder,
  quantityName,
} from "../lib/measures.js";
import { carried, toItem, toSame, toView } from "../lib/route.js";
import { ago, endSeconds, moment, stretch, when } from "../lib/time.js";
import { markButton, runButton, silenceButton, verifyButton } from "../parts/actions.js";
import { badge, card, empty, heading, link, numbered, stateBadge, table } from "../parts/basics.js";
import { measurePicker } from "../parts/controls.js";
import { changeList, flagsOf, incidentList } from "../parts/events.js";
import { jobTable } from "../parts/jobs.js";
import { choosePath, samplesIn } from "../parts/paths.js";
import { periodOf, periodPicker, spanOf, zoomTo } from "../parts/period.js";
import { portion } from "../parts/portion.js";
import { silencesCard, silencesOn } from "../parts/silences.js";

/** @import { Route } from "../lib/route.js" */
/** @import { NodeDetail, NodeFact, NodeState, Status } from "../types.js" */

const PERIOD = "30d";
const NOTABLE_HARM = 0.05;
const FEW_MEASURES = 16;
const MOST_LISTED = 8;
const SETTINGS = facetsBut("check", "metric", "bytes");

/** @param {NodeDetail["measures"][number]} measure */
const harmOf = (measure) =>
  measure.better === "neither" ? 0 : harm(measure.distance ?? 0, measure);

/** @param {Route} route @param {Status} status */
export async function load({ id: name, params }, status) {
  const nodes = name;
  const [node, { measures }] = await Promise.all([
    get("node", { name, time: params.time ?? params.until }),
    get("measures"),
  ]);
  // Unless the address names one, the measure that looks worst.
  const [worst] = node.measures.filter(isOff).sort((a, b) => harmOf(b) - harmOf(a));
  const id = params.measure ?? (worst ?? chooseMeasure(node.measures, undefined))?.id;
  const measure = id ? chooseMeasure(measures, String(id)) : undefined;
  const period = periodOf(params, PERIOD, lastOf(node.measures));
  const question = { measure: measure?.id, ...period, points: 200 };
  const compared = node.measures.some(({ peers }) => peers != null);
  const [states, { incidents }, { silences }, log, { jobs }, own, peers] = await Promise.all([
    get("nodes", { nodes }),
    get("incidents", { nodes, all: true, suspects: true }),
    get("silences"),
    get("changes", { nodes }),
    get("jobs", { nodes, limit: MOST_LISTED }),
    measure ? get("trend", { ...question, nodes, apart: true }) : { series: [] },
    measure && compared ? get("trend", { ...question, group: node.group }) : { series: [] },
  ]);
  // Its own come before those that it shares with a whole stack or cluster.
  incidents.sort((a, b) => Number(b.scope === "node") - Number(a.scope === "node"));
  return {
    ...{ params, period, status, node, measure, incidents, jobs },
    state: states.nodes.at(0),
    silences: silencesOn(silences, [node.name]),
    changes: log.changes,
    own: own.series,
    peers: peers.series,
  };
}

/** @typedef {Awaited<ReturnType<typeof load>>} Data */

/** @param {Data} data */
function historyCard({ params, period, node, measure, own, peers, incidents, changes }) {
  if (!measure) return card("History", null, empty("This node has not been measured."));
  const paths = choosePath(own, params.path);
  const [series] = paths
    .of(own)
    .sort((a, b) => Number(b.group === node.group) - Number(a.group === node.group));
  // A group that has no other samples than the node's own is nothing to hold it against.
  const others = paths
    .of(peers)
    .filter((each) => !series || samplesIn([each]) !== samplesIn([series]));
  const line = trendLine(series, node.name, pen(0));
  const span = spanOf(period, [...own, ...others], params);
  const choices = node.measures.some(({ id }) => id === measure.id)
    ? node.measures
    : [measure, ...node.measures];
  const trend = toView("trends", {
    ...period,
    measure: measure.id,
    nodes: node.name,
    path: paths.path,
  });
  return card(
    measureName(measure),
    dotted(stretch(span), link(trend, "Open in Trends")),
    el("div", "controls", measurePicker(choices, measure), paths.picker(), periodPicker(period)),
    series
      ? timeChart({
          description: `${measureName(measure)} of ${node.name} against its peers`,
          lines: others.length ? [...others.map(peersLine), withoutBand(line)] : [line],
          unit: measure.unit,
          span,
          height: 260,
          flags: flagsOf(incidents, changes),
          onZoom: zoomTo,
        })
      : empty(`${node.name} has no sample of this measure in this period.`),
    failureChart([[series, line]], span),
  );
}

/** @param {NodeDetail["measures"][number]} measure */
const isOff = (measure) => measure.failed || harmOf(measure) >= NOTABLE_HARM;

/** @param {string} check @param {NodeDetail["measures"]} measures */
function measureTable(check, measures) {
  /** @param {NodeDetail["measures"][number]} measure */
  function distance(measure) {
    const text = distanceText(measure);
    if (measure.failed) return badge(measure.incident ? "critical" : "unknown", text);
    if (measure.distance == null) return null;
    return isOff(measure) ? badge("warning", text) : text;
  }
  return table(`Latest values of ${check}`, measures, [
    { title: "Measure", cell: (m) => link(toSame({ measure: m.id }), quantityName(m)) },
    { title: "Setting", cell: (m) => distinction(m, measures, SETTINGS), optional: true },
    { title: "Value", cell: (m) => quantity(m.value, m.unit), style: "number" },
    {
      title: "Expected",
      cell: (m) => m.peers != null && quantity(m.peers, m.unit),
      style: "number wide-only",
      optional: true,
    },
    { title: "From expected", cell: distance, style: "number", optional: true },
    {
      title: "Incident",
      cell: (m) => m.incident && numbered("incident", m.incident),
      optional: true,
    },
    { title: "Measured", cell: (m) => ago(m.last), style: "number wide-only" },
  ]);
}

/** A section for each check, open where there is something to see. @param {Data} data */
function measuresCard({ params, node: { measures }, measure: charted }) {
  const checks = groupBy([...measures].sort(measureOrder), ({ check }) => check);
  const sections = [...checks].map(([check, members]) => {
    const open = measures.length <= FEW_MEASURES || check === charted?.check || members.some(isOff);
    const size = el("span", "muted", count(members.length, "measure"));
    return el(
      "details",
      { "aria-label": check, open },
      el("summary", {}, dotted(check, size)),
      measureTable(check, members),
    );
  });
  const time = params.time ?? params.until;
  const aside = dotted(
    "the middle of its latest samples, or the figures of its incident",
    time && ["as of ", moment(endSeconds(time))],
  );
  return sections.length > 0 && card("Latest values", aside, el("div", {}, sections));
}

/** @param {NodeFact} fact */
const isOdd = ({ value, usual }) => usual != null && usual !== value;

/** The launches that a fact is true of, or "" for the node itself. @param {NodeFact} fact */
const scopeOf = ({ stack, check, variant }) =>
  [stack !== "default" && stack, check, variant].filter(Boolean).join(", ");

/** @param {NodeFact[]} odd */
function differencesCard(odd) {
  const list = table("Facts that differ from the group", odd, [
    { title: "Fact", cell: (fact) => [fact.fact, el("div", "muted small", scopeOf(fact))] },
    { title: "This node", cell: ({ value }) => el("strong", {}, value), style: "long" },
    { title: "Usual", cell: ({ usual }) => usual, style: "long" },
    {
      title: "Shared by",
      cell: ({ share }) => share != null && (share < 0.01 ? "under 1%" : percent(share)),
      style: "number wide-only",
    },
    { title: "Since", cell: ({ since }) => when(since), style: "wide-only" },
  ]);
  return odd.length > 0 && card("How it differs from its group", null, list);
}

/** A list for each adapter, whose facts are named as "mlx5_0.firmware". @param {NodeFact[]} facts */
function factsCard(facts) {
  /** @param {NodeFact} fact */
  const adapterOf = ({ fact }) => /^([^.]*\d)\./.exec(fact)?.[1] ?? "";
  /** @param {NodeFact} fact */
  const entry = (fact) => [
    el("dt", {}, adapterOf(fact) ? fact.fact.slice(adapterOf(fact).length + 1) : fact.fact),
    el("dd", {}, isOdd(fact) ? badge("warning", fact.value) : fact.value),
  ];
  /** @param {NodeFact[]} some */
  const list = (some) => el("dl", "facts", some.map(entry));
  const own = [
    ...groupBy(
      facts.filter((fact) => !scopeOf(fact)),
      adapterOf,
    ),
  ]
    .sort(([a], [b]) => Number(!a) - Number(!b) || naturalOrder(a, b))
    .map(([adapter, members]) => [el("h3", {}, adapter || "Host"), list(members)]);
  const launched = [...groupBy(facts.filter(scopeOf), scopeOf)].map(([scope, members]) =>
    el("details", { "aria-label": scope }, el("summary", {}, `Under ${scope}`), list(members)),
  );
  const content = [...own, el("div", {}, launched)];
  return card("Rails and facts", null, facts.length ? content : empty("No facts are known."));
}

/** @param {NodeDetail["counters"]} counters */
function countersCard(counters) {
  const list = table("Counters", counters, [
    { title: "Counter", cell: ({ name }) => name },
    { title: "Rose by", cell: ({ delta }) => number(delta), style: "number" },
    { title: "Last", cell: ({ time }) => ago(time), style: "number" },
  ]);
  return counters.length > 0 && card("Counters", "over 7 days", list);
}

/** @param {NodeDetail} node @param {NodeState | undefined} state */
function detailOf(node, state) {
  return dotted(
    state && [
      stateBadge(state.retired ? "retired" : state.coverage),
      " measured ",
      ago(state.last_measured ?? lastOf(node.measures)),
    ],
    `group ${node.group}`,
    node.switch && ["switch ", link(toItem("switch", node.switch, carried()), node.switch)],
    state && words(state.state),
    state?.reason ?? state?.why,
  );
}

/** @param {HTMLElement} root @param {Data} data */
export function render(root, data) {
  const { status, node, state, incidents, changes, jobs } = data;
  const { name } = node;
  const actions = [
    runButton(status, name),
    verifyButton(status, name),
    markButton(name),
    silenceButton(name),
  ];
  put(
    root,
    heading(name, detailOf(node, state), actions),
    incidents.length > 0 &&
      card("Incidents", null, portion("incidents", incidents, MOST_LISTED, incidentList)),
    silencesCard(data.silences),
    el(
      "div",
      "columns",
      el(
        "div",
        "stack",
        historyCard(data),
        differencesCard(node.facts.filter(isOdd)),
        measuresCard(data),
        jobs.length > 0 &&
          card(
            "Jobs",
            link(toView("jobs", { nodes: name }), "All its jobs"),
            jobTable(jobs, "Its jobs"),
          ),
      ),
      el(
        "div",
        "stack",
        card("Changes", null, portion("changes", changes, MOST_LISTED, changeList)),
        countersCard(node.counters),
        factsCard(node.facts),
      ),
    ),
  );
}
