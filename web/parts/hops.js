// A way through the fabric, hop by hop, with the part that is at fault set off.

import { el } from "../lib/dom.js";
import { namesIn } from "../lib/hostlist.js";
import { carried, toItem } from "../lib/route.js";
import { link } from "./basics.js";

/** @import { Hop, Link } from "../types.js" */

/** "4xEDR", or "1xEDR, was 4xEDR". @param {Partial<Link>} cable */
export function rateText({ rate, best_rate, state }) {
  const present = state === "down" ? "down" : (rate ?? "");
  return best_rate && best_rate !== present ? `${present}, was ${best_rate}` : present;
}

/** @param {Partial<Link>} cable */
export const isDegraded = ({ rate, best_rate, state }) =>
  state === "down" || Boolean(best_rate && rate !== best_rate);

/** A rail is shown on its node's page. @param {string} kind @param {string} name */
export function addressOfPart(kind, name) {
  if (kind === "rail" || kind === "node") return toItem("node", name.split("/")[0], carried());
  return toItem(kind, name, carried());
}

/** A link between its two ends, where no way over it is known.
 * @param {Link & {level: number}} cable @returns {Hop[]} */
export function hopsOfLink(cable) {
  const [lower, upper] = cable.ends;
  return [
    { kind: cable.level ? "switch" : "rail", name: lower.device, level: cable.level },
    { ...cable, kind: "link" },
    { kind: "switch", name: upper.device, level: cable.level + 1 },
  ];
}

/** @param {Hop} hop @param {string} tone */
function deviceItem({ kind, name, level }, tone) {
  const role = level > 1 ? `level ${level}` : "leaf";
  const several = kind === "switch" && namesIn(name).length > 1;
  return el(
    "li",
    `device ${tone}`,
    el("span", "muted small", kind === "switch" ? (several ? `${role}, one of` : role) : "node"),
    link(addressOfPart(kind, name), name),
  );
}

/** With its ports in the order of travel. @param {Hop} hop @param {Hop | undefined} before
 * @param {string} tone */
function cableItem(hop, before, tone) {
  const ends = [...(hop.ends ?? [])];
  if (before && ends[1]?.device === before.name) ends.reverse();
  const ports = ends.map(({ port }) => el("span", {}, tone ? `port ${port}` : port));
  return el(
    "li",
    `cable ${tone || (isDegraded(hop) ? "warning" : "")}`,
    el("div", "ports", ports),
    el("a", { href: addressOfPart("link", hop.name), title: hop.name }, rateText(hop) || "link"),
  );
}

/**
 * @param {Hop[]} hops
 * @param {string} [subject] the name of the part to set off
 * @param {string} [tone] for that
 */
export function hopList(hops, subject, tone = "info") {
  const items = hops.flatMap((hop, i) => {
    const own = hop.name === subject ? `${tone} subject` : "";
    if (hop.kind === "link") return cableItem(hop, hops[i - 1], own);
    // A rail stands for its node.
    if (hop.kind === "node" && [hops[i - 1], hops[i + 1]].some((next) => next?.kind === "rail"))
      return [];
    const before = hops[i - 1];
    const unknown =
      before && before.kind !== "link" && (before.kind === "switch" || hop.kind === "switch");
    const gap = el(
      "li",
      { class: "cable unknown", title: "Which link is not known" },
      el("div", "ports"),
    );
    return [...(unknown ? [gap] : []), deviceItem(hop, own)];
  });
  return el("ol", { class: "hops", "aria-label": "The way through the fabric" }, items);
}
