// One job: its runs with their raw output, and the script that the scheduler got.

import { ApiError, get } from "../api.js";
import { dotted, el, put } from "../lib/dom.js";
import { count, duration, number } from "../lib/format.js";
import { toItem } from "../lib/route.js";
import { HOUR_S, seconds, when } from "../lib/time.js";
import { card, empty, figures, heading, link, output, stateBadge } from "../parts/basics.js";
import { actionButton } from "../parts/dialog.js";
import { nodesLink } from "../parts/events.js";
import { jobBadge, outcomeCounts } from "../parts/jobs.js";

/** @import { Route } from "../lib/route.js" */
/** @import { Job, Run } from "../types.js" */

/** @param {Route} route */
export async function load({ id }) {
  return (await get("jobs", { id })).jobs[0];
}

/** @param {Run} run @param {boolean} withheld */
function runSection(run, withheld) {
  const { id, outcome, stdout, stderr } = run;
  const particulars = dotted(
    run.stack !== "default" && run.stack,
    run.variant,
    run.ranks > 0 && count(run.ranks, "rank"),
    duration(run.duration_s),
    !!run.exit_status && `exit status ${run.exit_status}`,
  );
  return el(
    "details",
    { open: outcome !== "ok", "aria-label": `Run ${id}` },
    el(
      "summary",
      {},
      stateBadge(outcome),
      " ",
      el("strong", {}, run.check),
      " ",
      el("span", "muted", particulars),
    ),
    el("p", {}, dotted(nodesLink(run.nodes, 120), run.reason)),
    stdout && output(`Standard output of run ${id}`, stdout),
    stderr && [el("h3", {}, "Standard error"), output(`Standard error of run ${id}`, stderr)],
    !stdout && !stderr && !withheld && el("p", "muted", "No output is stored."),
  );
}

/** @param {Job} job */
function figuresOf(job) {
  const { planned, submitted, started, node_seconds } = job;
  const cost =
    node_seconds &&
    (node_seconds < HOUR_S
      ? `${number(node_seconds)} node-seconds`
      : `${number(node_seconds / HOUR_S)} node-hours`);
  return figures([
    { label: started ? "Started" : "Planned", value: when(started ?? job.planned) },
    !!(submitted && started) && {
      label: "Waited for",
      value: duration(Math.max(0, seconds(started) - seconds(planned))),
      detail: `${duration(Math.max(0, seconds(started) - seconds(submitted)))} of it in the scheduler’s queue`,
    },
    job.duration_s != null && { label: "Ran for", value: duration(job.duration_s) },
    { label: "Nodes", value: number(job.node_count), detail: nodesLink(job.nodes) },
    !!cost && { label: "Cost", value: cost },
  ]);
}

/** @param {number} id */
function tokenRequest(id) {
  const explanation = "They may hold the site’s secrets, so they need the full token.";
  const button = actionButton("Show", () => ({
    title: "Show the script and output",
    explanation,
    verb: "Show",
    fields: [],
    onlyReads: true,
    submit: async () => {
      if ((await get("jobs", { id })).jobs[0].withheld)
        throw new ApiError("this needs the full token", 401);
      return "The script and output are below.";
    },
  }));
  return el("div", {}, el("p", "muted", explanation), button);
}

/** @param {HTMLElement} root @param {Job} job */
export function render(root, job) {
  const { runs = [], script, log, withheld = false } = job;
  const detail = dotted(
    [jobBadge(job), ` ${job.purpose}`],
    job.request && link(toItem("request", job.request), `request ${job.request}`),
    job.group && `group ${job.group}`,
    job.scheduler_id && `scheduler’s id ${job.scheduler_id}`,
    job.reason,
  );
  put(
    root,
    heading(`Job ${job.id}`, detail),
    el("section", "card", figuresOf(job)),
    card(
      "Runs",
      outcomeCounts(job.outcomes),
      runs.length
        ? el(
            "div",
            {},
            runs.map((run) => runSection(run, withheld)),
          )
        : empty("No run has ended."),
    ),
    withheld && card("Script and output", null, tokenRequest(job.id)),
    log && card("The job’s own output", null, output("The job's log", log)),
    script && card("Script", null, output("The job's script", script)),
  );
}
