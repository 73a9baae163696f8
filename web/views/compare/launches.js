// Distributions of launches, one above the other on the same axis.

import { pen, stroke } from "../../charts/figure.js";
import { histogram } from "../../charts/histogram.js";
import { dotted, el } from "../../lib/dom.js";
import { count, quantity } from "../../lib/format.js";
import { measureName } from "../../lib/measures.js";
import { stretchOf } from "../../lib/time.js";
import { card, empty } from "../../parts/basics.js";
import { outcomeCounts } from "../../parts/jobs.js";

/** @import { Child } from "../../lib/dom.js" */
/** @import { Distribution, Measure, Span } from "../../types.js" */

/**
 * @param {Measure} measure
 * @param {{label: string, distribution: Distribution}[]} sides
 * @param {Child} picker
 */
export function launchesCard(measure, sides, picker) {
  const { unit } = measure;
  const edges = sides.flatMap(({ distribution }) => distribution.edges);
  /** @type {Span} */
  const range = [Math.min(...edges) / 1.1, Math.max(...edges) * 1.1];
  const rows = sides.map(({ label, distribution }, i) => {
    const { median, max, outcomes, counts, first, last, sampled } = distribution;
    const summary = dotted(
      count(distribution.count, "sample") + (sampled ? ", an even spread of more" : ""),
      first && last && stretchOf(first, last),
      median != null && `median ${quantity(median, unit)}, highest ${quantity(max, unit)}`,
    );
    return el(
      "div",
      {},
      el(
        "div",
        "row",
        stroke(pen(i)),
        el("strong", {}, label),
        el("span", "muted small", summary),
        outcomeCounts({ ...outcomes, ok: 0 }),
      ),
      range[0] > 0 &&
        counts.length > 0 &&
        histogram(distribution, { label, unit, range, colour: pen(i).colour }),
    );
  });
  return card(
    `Launches of ${measureName(measure)}`,
    "Both axes are logarithmic, so that a second hump and rare slow runs show",
    el("div", "controls", picker),
    rows.length ? rows : empty("No samples."),
  );
}
