// The pairs that crossed a switch or link, against those that did not, and the way of one of them.

import { get, ifMissing } from "../api.js";
import { YARDSTICK_PEN, pen } from "../charts/figure.js";
import { timeChart } from "../charts/time.js";
import { dotted, el } from "../lib/dom.js";
import { change, number, quantity } from "../lib/format.js";
import { measureName } from "../lib/measures.js";
import { toItem } from "../lib/route.js";
import { seconds, stretchOf, when } from "../lib/time.js";
import { card, empty, link, table } from "./basics.js";
import { hopList, hopsOfLink } from "./hops.js";
import { portion } from "./portion.js";

/** @import { Line } from "../charts/plot.js" */
/** @import { Flag } from "../charts/time.js" */
/** @import { Child } from "../lib/dom.js" */
/** @import { Params } from "../lib/route.js" */
/** @import { Component, Crossed, Link } from "../types.js" */

const MOST_PAIRS = 8;

/**
 * @param {Component} component
 * @param {Params} question its measure and period
 */
export async function loadCrossed(component, question) {
  // The cable of a host that is no node is known to the fabric alone.
  const crossed = await get("crossed", { name: component.name, ...question }).catch(ifMissing);
  const pair = crossed?.pairs[0];
  const way =
    pair &&
    (await get("fabric", {
      path: `${pair.node},${pair.peer}`,
      rail: crossed?.measure?.rail,
      time: question.until,
    }).catch(ifMissing));
  return { component, crossed, way };
}

/** @typedef {Awaited<ReturnType<typeof loadCrossed>>} Crossings */

/** @param {Crossings} crossings @param {string} tone */
export function wayCard({ component, crossed, way }, tone) {
  const hops = way?.hops ?? [];
  const subject = crossed?.by ?? component.name;
  // The way back may be the one that crosses it, and routes change.
  if (hops.some(({ name }) => name === subject)) {
    const title = `The way from ${hops[0].name} to ${hops.at(-1)?.name}`;
    return card(title, "one of the pairs that crossed it", hopList(hops, subject, tone));
  }
  if (component.kind !== "link") return null;
  const ends = hopsOfLink(/** @type {Component & Link} */ (component));
  return card("Its two ends", null, hopList(ends, component.name, tone));
}

/** Those that have samples, each with its name. @param {Crossed} answer */
function sidesOf({ crossed, within, others, others_share_nodes }) {
  const othersLabel = others_share_nodes ? "Other pairs of the same nodes" : "Did not cross it";
  return [
    { ...crossed, label: "Crossed it", colour: pen(1).colour },
    { ...within, label: "Stayed within it", colour: pen(0).colour },
    { ...others, label: othersLabel, colour: YARDSTICK_PEN.colour },
  ].filter(({ count, points }) => count || points.length);
}

/** @param {Crossed} crossed */
function sidesTable(crossed) {
  const { measure } = crossed;
  const rows = sidesOf(crossed);
  return table("Pairs that crossed it, and others", rows, [
    { title: "Pairs", cell: ({ label }) => label },
    { title: "Samples", cell: ({ count }) => number(count), style: "number" },
    {
      title: "Failed",
      cell: ({ failed }) => failed > 0 && number(failed),
      style: "number",
      optional: true,
    },
    {
      title: "Median",
      cell: ({ value }) => quantity(value, measure?.unit),
      style: "number wide-only",
    },
    {
      title: "From expected",
      cell: ({ distance }) => el("strong", {}, change(distance)),
      style: "number",
    },
  ]);
}

/** @param {Crossed} crossed @param {Flag[]} flags */
function sidesChart(crossed, flags) {
  const { since, until } = crossed;
  /** @type {Line[]} */
  const lines = sidesOf(crossed)
    .reverse()
    .map(({ label, colour, points }) => ({
      label,
      pen: { colour, dash: [], dot: colour === pen(1).colour ? "filled" : "hollow" },
      points: points.map(([time, distance]) => ({ x: seconds(time), y: distance * 100 })),
    }));
  /** @type {[number, number]} */
  const span = [seconds(since), seconds(until)];
  const description = "Distance from what was expected, of pairs that did and did not cross it";
  return timeChart({ description, lines, unit: "%", span, height: 220, flags });
}

/** @param {Crossed} crossed */
function pairsTable({ pairs, measure }) {
  return portion("pairs", pairs, MOST_PAIRS, (rows) =>
    table("The latest samples that crossed it", rows, [
      {
        title: "Latest pairs",
        cell: ({ node, peer, time }) =>
          link(
            toItem("pair", `${node},${peer}`, { measure: measure?.id, time }),
            `${node} → ${peer}`,
          ),
      },
      { title: "When", cell: ({ time }) => when(time), style: "wide-only" },
      {
        title: "Value",
        cell: ({ value }) => quantity(value, measure?.unit),
        style: "number wide-only",
      },
      {
        title: "Expected",
        cell: ({ expected }) => quantity(expected, measure?.unit),
        style: "number wide-only",
      },
      {
        title: "From expected",
        cell: (pair) => (pair.value == null ? "failed" : change(pair.distance)),
        style: "number",
      },
    ]),
  );
}

/** @param {Crossings} crossings @param {Flag[]} flags @param {Child} [controls] */
export function crossedCard({ component, crossed }, flags, controls) {
  const title = "Pairs that crossed it, against those that did not";
  if (!crossed?.measure) return card(title, null, empty("No pair of nodes has been measured."));
  const { measure, by, counted_since, until } = crossed;
  if (!by)
    return card(
      title,
      null,
      empty("No routes are known, and so neither is which pairs crossed this link."),
    );
  const earlier = { measure: measure.id, until: crossed.pairs.at(-1)?.time };
  const covered = dotted(measureName(measure), stretchOf(counted_since, until));
  return card(
    title,
    covered,
    controls,
    by !== component.name &&
      el("p", "muted", `No routes are known, so these crossed any of ${by}.`),
    crossed.pairs.length
      ? [
          sidesTable(crossed),
          ...sidesChart(crossed, flags),
          ...pairsTable(crossed),
          el(
            "p",
            "muted small",
            crossed.crossed.count > crossed.pairs.length && [
              "Earlier pairs are on ",
              link(toItem(component.kind, component.name, earlier), "its page for the time before"),
              ". ",
            ],
            "What is expected allows for the faults of other culprits.",
          ),
        ]
      : empty("No pair that surely crossed it was measured in this period."),
  );
}
