// The queue, what came of past jobs, and what admins have asked for.

import { get } from "../api.js";
import { dotted, el, put } from "../lib/dom.js";
import { toSame, toView } from "../lib/route.js";
import { markButton, pauseButton, runButton, verifyButton } from "../parts/actions.js";
import { card, empty, heading, link } from "../parts/basics.js";
import { textParam } from "../parts/controls.js";
import { jobTable } from "../parts/jobs.js";
import { limitOf, showMore } from "../parts/portion.js";
import { requestList } from "../parts/requests.js";

/** @import { Route } from "../lib/route.js" */
/** @import { Status } from "../types.js" */

const PAGE = 50;
const MOST_ACTIVE = 15;
const MOST_REQUESTS = 5;

/** @param {string} list @param {string} only @param {string | undefined} nodes */
async function loadActive(list, only, nodes) {
  const limit = limitOf(list, MOST_ACTIVE);
  const { jobs } = await get("jobs", { nodes, only, limit });
  return { list, jobs, complete: jobs.length < limit };
}

/** @param {Route} route @param {Status} status */
export async function load({ params }, status) {
  const { nodes, before } = params;
  const [running, waiting, { jobs }, { requests }] = await Promise.all([
    loadActive("running", "running", nodes),
    loadActive("waiting", "planned,submitting,queued", nodes),
    get("jobs", { nodes, only: "done,failed,cancelled", before, limit: PAGE }),
    get("requests"),
  ]);
  return { params, status, running, waiting, jobs, requests: requests.slice(0, MOST_REQUESTS) };
}

/** @param {string} title @param {Awaited<ReturnType<typeof loadActive>>} active */
function activeCard(title, { list, jobs, complete }) {
  const more = !complete && showMore(list, jobs.length, Infinity);
  return jobs.length > 0 && card(title, null, jobTable(jobs, `${title} jobs`), more);
}

/** @param {HTMLElement} root @param {Awaited<ReturnType<typeof load>>} data */
export function render(root, { params, status, running, waiting, jobs, requests }) {
  const pages = dotted(
    params.before && link(toSame({ before: null }), "Newest"),
    jobs.length === PAGE && link(toSame({ before: jobs[PAGE - 1].id }), "Older"),
  );
  const idle = status.paused ? "Measuring is paused." : "No job is queued or running.";
  const active = [activeCard("Running", running), activeCard("Waiting", waiting)];
  const actions = [runButton(status), verifyButton(status), markButton(), pauseButton(status)];
  put(
    root,
    heading("Jobs", link(toView("why"), "Why was a user’s job slow?"), actions),
    (params.nodes || status.coverage.nodes > 1) &&
      el("div", "controls", textParam("On nodes", "nodes", params.nodes, "all")),
    requests.length > 0 &&
      card(
        "Asked for by hand",
        link(toView("requests"), "All runs and verifies"),
        requestList(requests),
      ),
    active.some(Boolean) ? active : card("Queue", null, empty(idle)),
    card(
      "Finished",
      pages,
      jobs.length ? jobTable(jobs, "Finished jobs") : empty("No job has finished yet."),
    ),
  );
}
