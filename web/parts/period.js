// The period that a view shows: choosing it, naming it, and zooming.

import { el } from "../lib/dom.js";
import { adjust, toSame } from "../lib/route.js";
import { ageSeconds, endSeconds, iso, now, seconds, stretch, toTyped, when } from "../lib/time.js";
import { empty, link } from "./basics.js";
import { segments, timeParam } from "./controls.js";
import { icon } from "./icons.js";

/** @import { Route } from "../lib/route.js" */
/** @import { Span } from "../types.js" */
/** @import { Shape } from "./icons.js" */

/** @typedef {{since?: string, until?: string}} Period as the daemon is asked; no start is all */

const AGES = ["1h", "24h", "7d", "30d", "1y"];
const SLIDER_STEPS = 200;

/**
 * The period that an address asks for. Where it names none, the usual length ends at the `time`
 * that it names, or now, or at the last sample if that would leave nothing to show.
 * @param {Route["params"]} params
 * @param {string} usual an age
 * @param {string | null} [last] the time of the last sample
 * @returns {Period}
 */
export function periodOf({ since, until, time }, usual, last) {
  until ||= time;
  if (since) return { since: since === "all" ? undefined : since, until };
  if (!until && last && seconds(last) < seconds(usual)) until = iso(seconds(last) + 1);
  return { since: until ? iso(endSeconds(until) - ageSeconds(usual)) : usual, until };
}

/** @param {Period} period */
export function periodText({ since, until }) {
  if (since) return stretch([seconds(since), endSeconds(until)]);
  return until ? `all until ${stretch([endSeconds(until), endSeconds(until)])}` : "all time";
}

/** @param {Period} period */
export function periodPicker({ since = "all", until }) {
  return segments(
    "Period",
    [...AGES, "all"].map((age) => [
      age,
      { since: age, until: null, time: null },
      !until && age === since,
    ]),
  );
}

/** For views that show one moment. @param {Route["params"]} params @param {string} first */
export function timeControls(params, first) {
  const first_s = seconds(first);
  const step_s = Math.max(1, now() - first_s) / SLIDER_STEPS;
  const value = Math.round((seconds(params.time ?? "now") - first_s) / step_s);
  const slider = el("input", { type: "range", "aria-label": "Go back in time", max: SLIDER_STEPS });
  slider.defaultValue = String(Math.max(0, Math.min(value, SLIDER_STEPS)));
  const slidTo = () =>
    slider.valueAsNumber < SLIDER_STEPS ? iso(first_s + slider.valueAsNumber * step_s) : "";
  slider.oninput = () => {
    const exact = slider.parentElement?.querySelector("[name=time]");
    if (exact instanceof HTMLInputElement) exact.value = toTyped(slidTo());
  };
  slider.onchange = () => {
    slider.defaultValue = slider.value;
    adjust({ time: slidTo() });
  };
  const onclick = () => adjust({ time: null });
  const present = el("button", { disabled: !params.time, onclick }, "Now");
  return [timeParam("Time", "time", params, "now"), slider, present];
}

/** With the way to the samples that there are. @param {{first: string, last: string}} measure */
export function nothingMeasured({ first, last }) {
  return empty(
    "Nothing was measured in this period. There are samples from ",
    when(first),
    " to ",
    when(last),
    ": ",
    link(toSame({ since: "all", until: null, time: null }), "show them all"),
    ".",
  );
}

/**
 * The stretch of the time axis. A young install fills the chart with what it has, unless the
 * reader chose a start.
 * @param {Period} period
 * @param {{points: {time: string}[]}[]} series
 * @param {Route["params"]} [params]
 * @returns {Span}
 */
export function spanOf({ since, until }, series, params) {
  const to_s = endSeconds(until);
  const firsts = series.flatMap(({ points }) => (points.length ? [seconds(points[0].time)] : []));
  if (since && (params?.since || !firsts.length)) return [Math.min(seconds(since), to_s - 1), to_s];
  const length_s = Math.max(to_s - Math.min(...firsts), 30);
  // The first point would be lost on the axis.
  return [to_s - length_s * 1.03, to_s];
}

/** @param {Span} span */
export function zoomTo([from_s, to_s]) {
  const until = to_s >= now() ? null : iso(Math.ceil(to_s));
  adjust({ since: iso(Math.max(1, Math.floor(from_s))), until, time: null });
}

/** What dragging across a chart does, for keyboards and fingers. @param {Span} span */
export function zoomButtons([from_s, to_s]) {
  const length_s = to_s - from_s;
  const ahead = Math.min(0.5, Math.max(0, now() - to_s) / length_s);
  /** @type {[string, Shape, number, number][]} */
  const moves = [
    ["Earlier", "earlier", -0.5, -0.5],
    ["Zoom out", "minus", ahead - 1, ahead],
    ["Zoom in", "plus", 0.25, -0.25],
    ["Later", "later", ahead, ahead],
  ];
  const buttons = moves.map(([label, shape, start, end]) => {
    const onclick = () => zoomTo([from_s + start * length_s, to_s + end * length_s]);
    return el(
      "button",
      { class: "quiet", "aria-label": label, title: label, onclick },
      icon(shape),
    );
  });
  return el("div", "nowrap", buttons);
}
