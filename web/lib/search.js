// What the search box makes of what is typed.

import { toView } from "./route.js";
import { fromTyped, seconds } from "./time.js";

/** As Slurm and PBS spell them: 4815, 4815_7, 4815+1, 4815[7].server. @param {string} text */
export const isJobId = (text) => /^\d+([_+]\d+|\[\d*\])?(\.[\w.-]+)?$/.test(text);

/** @param {string} text trimmed */
export function addressOf(text) {
  const [, job] = /^(?:why|job)\s+(?:job\s+)?(\S+)$/i.exec(text) ?? [];
  if (job) return toView("why", { job });

  // "cn[001-016] 2026-03-03 14:00 to 2026-03-03 18:00", or "cn001 since 6h".
  const [, nodes, from, to] =
    /^(?:why\s+)?(\S+)\s+(?:(?:since|from|at)\s+)?(.+?)(?:(?:\s+(?:to|until)\s+|\.\.)(.+))?$/i.exec(
      text,
    ) ?? [];
  if (from && !isNaN(seconds(from)))
    return toView("why", { nodes, since: fromTyped(from), until: to && fromTyped(to, true) });
  return text ? toView("search", { for: text }) : toView("nodes");
}
