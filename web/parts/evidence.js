// Why the judge believes an incident, and what it holds to be the cause.

import { YARDSTICK_PEN } from "../charts/figure.js";
import { timeChart } from "../charts/time.js";
import { dotted, el } from "../lib/dom.js";
import { change, count, number, percent, quantity, words } from "../lib/format.js";
import { groupName, measureName, quantityName, setting } from "../lib/measures.js";
import { toView } from "../lib/route.js";
import { seconds, stretch, when } from "../lib/time.js";
import { card, empty, figures, link, meter, output, table } from "./basics.js";
import { changeText, nodesLink } from "./events.js";
import { portion } from "./portion.js";

/** @import { Line } from "../charts/plot.js" */
/** @import { Cause, Evidence, Incident } from "../types.js" */

const MOST_ROWS = 20;

/** @param {Incident} incident */
export function evidenceFigures(incident) {
  const evidence = incident.evidence ?? {};
  const { before, after, peers, reruns, contrast, launches, unit, group } = evidence;
  const comesAndGoes = (evidence.share ?? 1) < 1;
  const covered = dotted(
    comesAndGoes && `in about ${percent(evidence.share ?? 1)} of samples`,
    group && groupName(group),
  );
  /** @param {string} label @param {number | null | undefined} value */
  const level = (label, value) => value != null && { label, value: quantity(value, unit) };
  return figures([
    incident.change != null && {
      label: quantityName(incident),
      value: change(incident.change),
      detail: covered.length > 0 && covered,
    },
    !!launches?.failed && {
      label: "Failed launches",
      value: share(launches.failed, launches.total),
    },
    !!launches?.slow && {
      label: "Slow launches",
      value: share(launches.slow, launches.total),
      detail: "took 1.7× the usual or more",
    },
    // What was bad when it was first measured has no before.
    (!!incident.last_good || peers !== before) && level("Before", before),
    level(
      comesAndGoes ? "When it shows" : incident.resolved ? "During" : "Now",
      after ?? contrast?.value,
    ),
    (!incident.last_good || peers !== before) && level("Like nodes", peers),
    contrast && {
      label: `Yardstick: ${contrast.against}`,
      value: quantity(contrast.yardstick, unit),
      detail: `${number(contrast.ratio)}× as good; ${number(contrast.at_least)}× expected`,
    },
    !!reruns && { label: "Confirmed by", value: count(reruns, "later run") },
    { label: "Began", value: when(incident.began) },
  ]);
}

/** @param {Evidence} evidence */
function rerunsCard({ series = [], unit = null }) {
  const samples = series.map((sample) => ({ ...sample, x: seconds(sample.time), y: sample.value }));
  if (!samples.some(({ y }) => y != null)) return null;
  /** @param {string} label @param {string} colour @param {boolean} bad @returns {Line} */
  const dots = (label, colour, bad) => ({
    label,
    pen: { colour, dash: [], dot: bad ? "filled" : "hollow" },
    points: samples.filter((sample) => sample.bad === bad),
  });
  const expected = samples.map(({ x, expected: y }) => ({ x, y }));
  /** @type {Line[]} */
  const lines = [
    dots("shows this fault", "series-1", true),
    dots("does not, or another fault hides it", "series-0", false),
    { label: "expected", pen: YARDSTICK_PEN, points: expected, plain: true },
  ];
  const [first_s, last_s] = [samples[0].x, samples[samples.length - 1].x];
  const margin_s = Math.max(5, (last_s - first_s) * 0.03);
  const failed = samples.filter(({ y }) => y == null).length;
  return card(
    "Samples beside what was expected",
    dotted(
      `one from each of ${count(samples.length, "job")}`,
      failed > 0 && `${failed} failed`,
      stretch([first_s, last_s]),
    ),
    timeChart({
      description: "The culprit's samples beside what was expected",
      lines: lines.filter(({ points }) => points.some(({ y }) => y != null)),
      unit,
      span: [first_s - margin_s, last_s + margin_s],
      height: 170,
    }),
  );
}

/** @param {number} part @param {number} total */
const share = (part, total) => (part ? `${number(part)} (${percent(part / total)})` : "0");

/** @param {Incident} incident @param {NonNullable<Evidence["launches"]>} launches */
function launchesCard({ stack }, launches) {
  return card(
    "Recent launches",
    launches.worst != null && `The worst took ${number(launches.worst)}× the usual`,
    table(
      "Launches by stack",
      [{ ...launches, stack: stack ?? "this one" }, ...(launches.others ?? [])],
      [
        { title: "Stack", cell: (row) => row.stack },
        { title: "Launches", cell: (row) => number(row.total), style: "number" },
        { title: "Slow", cell: (row) => share(row.slow, row.total), style: "number" },
        { title: "Failed", cell: (row) => share(row.failed, row.total), style: "number" },
      ],
    ),
    launches.reason && output("The last failure's message", launches.reason),
  );
}

/** @param {NonNullable<Evidence["hardware"]>} findings */
function hardwareCard(findings) {
  const list = portion("hardware", findings, MOST_ROWS, (rows) =>
    table("Hardware findings", rows, [
      {
        title: "Where",
        cell: ({ node }) => link(toView("search", { for: node }), node),
        style: "long",
      },
      {
        title: "What",
        cell: ({ node, fact }) => fact !== node && fact,
        style: "long",
        optional: true,
      },
      { title: "Found", cell: ({ value }) => el("strong", {}, value) },
      { title: "Expected", cell: ({ expected }) => expected },
    ]),
  );
  return card("Hardware", null, list);
}

/** @param {NonNullable<Evidence["measures"]>} measures */
function measuresCard(measures) {
  const list = portion("measures", measures, MOST_ROWS, (rows) =>
    table("Measures that show it", rows, [
      { title: "Measure", cell: measureName },
      { title: "Setting", cell: (measure) => setting(measure) },
      {
        title: "Change",
        cell: (m) => m.change != null && change(m.change),
        style: "number",
        optional: true,
      },
    ]),
  );
  return card("Measures that show it", null, list);
}

/** @param {Incident} incident */
export function evidenceCards(incident) {
  const evidence = incident.evidence ?? {};
  const { launches, hardware = [], measures = [] } = evidence;
  return [
    hardware.length > 0 && hardwareCard(hardware),
    launches && launchesCard(incident, launches),
    rerunsCard(evidence),
    measures.length > 1 && measuresCard(measures),
  ];
}

/**
 * @param {string} who
 * @param {[got: number, total: number]} counts
 * @param {[got: string | null | undefined, missed: string | null | undefined]} lists
 */
function shareWith(who, [got, total], [gotList, missedList]) {
  if (!total) return null;
  const lists = dotted(
    gotList && ["got it: ", nodesLink(gotList, 32)],
    missedList && ["did not: ", nodesLink(missedList, 32)],
  );
  return el(
    "div",
    {},
    el("strong", {}, `${number(got)} of ${number(total)}`),
    ` ${who} got it`,
    meter(["info", got / total]),
    el("p", "muted small", lists),
  );
}

/** @param {Incident} incident @param {Cause} cause @param {number} rank */
function causeItem({ nodes, scope, evidence }, cause, rank) {
  const who = evidence?.changes?.[rank];
  const comparison =
    cause.mark && link(toView("compare", { by: "mark", mark: cause.mark }), "before and after");
  return el(
    "div",
    "cause",
    el(
      "div",
      {},
      el("h3", {}, changeText(cause)),
      el(
        "p",
        "muted small",
        dotted(rank ? "Less likely" : "Likeliest", words(cause.type), when(cause.time), comparison),
      ),
    ),
    // A change to a switch or link is not one that nodes get or miss.
    (cause.others > 0 || !["link", "switch"].includes(scope)) &&
      shareWith(
        "affected nodes",
        [cause.affected_with, nodes.length],
        [who?.affected_with, who?.affected_without],
      ),
    shareWith(
      "other nodes",
      [cause.others_with, cause.others],
      [who?.others_with, who?.others_without],
    ),
  );
}

/** @param {Incident} incident */
export function causeCard(incident) {
  const items = incident.causes.map((cause, rank) => causeItem(incident, cause, rank));
  // Broken hardware is its own cause.
  if (!items.length && incident.evidence?.hardware?.length) return null;
  return card("Cause", null, items.length ? items : empty("No recorded change explains it."));
}
