// Runs and verifies that were asked for by hand, and their verdicts.

import { dotted, el } from "../lib/dom.js";
import { capital, count } from "../lib/format.js";
import { folded } from "../lib/hostlist.js";
import { toItem } from "../lib/route.js";
import { ago } from "../lib/time.js";
import { icon } from "./icons.js";

/** @import { Tone } from "./icons.js" */
/** @import { Request } from "../types.js" */

/** "Verify cn[001-016]". @param {Request} request */
export function requestTitle({ kind, checks, nodes }) {
  const place = nodes && `${checks.length ? "on " : ""}${folded(nodes, 60)}`;
  return [capital(kind), checks.join(", "), place].filter(Boolean).join(" ");
}

/** @param {Request} request @returns {[Tone, string]} */
export function verdictOf(request) {
  const { state, stopped, progress, counts, launches = 0, failed_launches, trouble } = request;
  if (state === "running")
    return ["info", `${progress.done} of ${count(progress.total, "job")} done`];
  if (counts) {
    const tally = `${counts.pass} passed, ${counts.fail} failed, ${counts.untested} untested`;
    return [counts.fail ? "critical" : request.finding || stopped ? "warning" : "ok", tally];
  }
  if (trouble || !launches) return ["warning", stopped ?? "nothing was measured"];
  const total = count(launches, "launch", "launches");
  if (failed_launches) return ["critical", `${failed_launches} of ${total} failed`];
  if (request.incidents?.length) return ["warning", `${total}, with a finding`];
  return request.finding || stopped
    ? ["warning", `${total}; some nodes were left out`]
    : ["ok", `${total}, no finding`];
}

/** @param {Request[]} requests */
export function requestList(requests) {
  const items = requests.map((request) => {
    const [tone, verdict] = verdictOf(request);
    const href = toItem("request", request.request);
    const particulars = dotted(
      el("span", "toned", verdict),
      `request ${request.request}`,
      request.who,
      ago(request.time),
    );
    return el(
      "li",
      tone,
      icon(tone),
      el("a", { class: "sentence", href }, requestTitle(request)),
      el("div", "small", particulars),
    );
  });
  return el("ul", "items", items);
}
