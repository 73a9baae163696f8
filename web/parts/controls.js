// Controls that choose what a view shows. Each one changes the address, and nothing else.

import { el } from "../lib/dom.js";
import { choicesOf, facetsBut } from "../lib/measures.js";
import { adjust, toSame } from "../lib/route.js";
import { fromTyped, toTyped, zoneName } from "../lib/time.js";

/** @import { Child } from "../lib/dom.js" */
/** @import { Params, Route } from "../lib/route.js" */
/** @import { Measure } from "../types.js" */

/** @param {string} label @param {Child} control */
export function field(label, control) {
  return el("label", "field", el("span", {}, label), control);
}

/**
 * @param {string} label
 * @param {(string | [value: string, text: string])[]} options
 * @param {string | undefined} chosen
 * @param {(value: string) => void} choose
 */
export function select(label, options, chosen, choose) {
  const items = options.map((option) => {
    const [value, text] = typeof option === "string" ? [option, option] : option;
    return el("option", { value, selected: value === chosen }, text);
  });
  const control = el("select", { name: label, onchange: () => choose(control.value) }, items);
  return field(label, control);
}

/**
 * @param {string} label
 * @param {string} name of the parameter
 * @param {string | undefined} value
 * @param {string} placeholder
 * @param {(typed: string) => string} [convert] for the address
 */
export function textParam(label, name, value, placeholder, convert = String) {
  function onchange() {
    input.defaultValue = input.value;
    adjust({ [name]: convert(input.value.trim()), page: null });
  }
  const attributes = { name, value: value ?? "", placeholder, spellcheck: "false", onchange };
  const input = el("input", attributes);
  return field(label, input);
}

/**
 * Takes a date, a time in the chosen zone, or an age.
 * @param {string} label
 * @param {"since" | "until" | "time"} name
 * @param {Route["params"]} params
 * @param {string} placeholder
 */
export function timeParam(label, name, params, placeholder) {
  const isEnd = name === "until";
  const value = toTyped(params[name] ?? "", isEnd);
  const convert = (/** @type {string} */ typed) => fromTyped(typed, isEnd);
  return textParam(`${label} (${zoneName()})`, name, value, placeholder, convert);
}

/**
 * A row of links of which one is current.
 * @param {string} label
 * @param {[text: string, changes: Params, current: boolean][]} choices
 */
export function segments(label, choices) {
  const links = choices.map(([text, changes, current]) =>
    el("a", { href: toSame(changes), "aria-current": current && "true" }, text),
  );
  return el("div", { class: "segments", role: "group", "aria-label": label }, links);
}

/**
 * A list for each way in which the measures differ, from the check down.
 * @param {Measure[]} measures
 * @param {Measure} chosen
 * @param {string[]} omitted facets
 */
export function measurePicker(measures, chosen, omitted = []) {
  return facetsBut(...omitted).map((facet) => {
    const choices = choicesOf(measures, chosen, facet);
    if (choices.length < 2 && facet.key !== "check") return null;
    return select(
      facet.title,
      choices.map((measure) => [String(measure.id), facet.label(measure) || "none"]),
      String(chosen.id),
      (measure) => adjust({ measure }),
    );
  });
}

/** Narrows a list by nodes and time. @param {Route["params"]} params */
export function listFilters(params) {
  return el(
    "div",
    "controls",
    textParam("Nodes", "nodes", params.nodes, "all"),
    timeParam("From", "since", params, "2026-03-03 14:00, or 7d"),
    timeParam("To", "until", params, "now"),
  );
}
