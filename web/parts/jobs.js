// Jobs as rows of a table.

import { el } from "../lib/dom.js";
import { count, duration, words } from "../lib/format.js";
import { toItem } from "../lib/route.js";
import { ago } from "../lib/time.js";
import { badge, link, numbered, stateBadge, table, toneOf } from "./basics.js";
import { nodesLink } from "./events.js";

/** @import { Job } from "../types.js" */

/** Only what went wrong stands out. @param {Record<string, number>} outcomes */
export function outcomeCounts(outcomes) {
  const counts = Object.entries(outcomes)
    .filter(([, n]) => n)
    .map(([outcome, n]) =>
      outcome === "ok"
        ? el("span", "nowrap", `${n} ok`)
        : badge(toneOf(outcome), `${n} ${words(outcome)}`),
    );
  return counts.length > 0 && el("span", "row", counts);
}

/** A job that ran is done, whatever came of its launches. @param {Job} job */
export function jobBadge({ state, outcomes }) {
  const failed = Object.entries(outcomes).some(([outcome, n]) => n > 0 && outcome !== "ok");
  if (state !== "done" || !failed) return stateBadge(state);
  return outcomes.ok ? badge("warning", "some failed") : badge("critical", "all failed");
}

/** @param {Job[]} jobs @param {string} label */
export function jobTable(jobs, label) {
  return table(label, jobs, [
    {
      title: "Job",
      cell: ({ id, checks }) => [
        numbered("job", id),
        el("div", "muted small narrow-only", checks.join(", ")),
      ],
    },
    { title: "State", cell: jobBadge },
    { title: "When", cell: (job) => ago(job.started ?? job.planned) },
    {
      title: "Purpose",
      cell: ({ purpose, request }) =>
        request ? link(toItem("request", request), purpose) : purpose,
      style: "wide-only",
    },
    { title: "Checks", cell: (job) => job.checks.join(", "), style: "wide-only" },
    {
      title: "Nodes",
      cell: (job) => nodesLink(job.nodes, 28) ?? `any ${count(job.node_count, "node")}`,
      style: "wide-only",
    },
    {
      title: "Took",
      cell: (job) => job.duration_s != null && duration(job.duration_s),
      style: "number wide-only",
      optional: true,
    },
    {
      title: "Runs",
      cell: (job) => outcomeCounts(job.outcomes),
      style: "wide-only",
      optional: true,
    },
    { title: "Reason", cell: (job) => job.reason, style: "wide-only", optional: true },
  ]);
}
