// Finds a node, hostlist, switch, link, GUID or job, and goes there. Failing that, lists near names.

import { ApiError, get } from "../api.js";
import { el, put } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { toItem, toView } from "../lib/route.js";
import { isJobId } from "../lib/search.js";
import { card, empty, heading, link, table } from "../parts/basics.js";
import { textParam } from "../parts/controls.js";
import { addressOfPart } from "../parts/hops.js";
import { portion } from "../parts/portion.js";

/** @import { Route } from "../lib/route.js" */

const MOST_LISTED = 30;

/** What is refused as a name or hostlist is not found as one. @param {unknown} error */
function ifRefused(error) {
  if (error instanceof ApiError && [400, 404].includes(error.status)) return null;
  throw error;
}

/** @param {string} text */
async function exactMatch(text) {
  const found = await get("nodes", { nodes: text.replaceAll(/\s+/g, ",") }).catch(ifRefused);
  if (found?.nodes.length === 1 && !found.unknown) return toItem("node", found.nodes[0].name);
  if (found) return toView("nodes", { nodes: text.replaceAll(/\s+/g, ",") });
  const component = await get("fabric", { name: text }).catch(ifRefused);
  if (component) return addressOfPart(component.kind, component.name);
  return isJobId(text) && toView("why", { job: text });
}

/** @param {Route} route */
export async function load({ params }) {
  const text = params.for ?? "";
  const asked = location.hash;
  const address = text && (await exactMatch(text));
  // The Back button then skips this view.
  if (address && location.hash === asked) location.replace(address);
  // The next view takes over, and until then this one must not say that nothing was found.
  if (address) await new Promise(() => {});

  const [{ nodes }, { switches }] = await Promise.all([get("nodes"), get("switches")]);
  const matches = [
    ...switches.map(({ name }) => ({ kind: "switch", name })),
    ...nodes.map(({ name }) => ({ kind: "node", name })),
  ].filter(({ name }) => name.toLowerCase().includes(text.toLowerCase()));
  return { text, matches };
}

/** @param {HTMLElement} root @param {Awaited<ReturnType<typeof load>>} data */
export function render(root, { text, matches }) {
  const list = portion("matches", matches, MOST_LISTED, (rows) =>
    table("Matches", rows, [
      { title: "Name", cell: ({ kind, name }) => link(toItem(kind, name), name), style: "long" },
      { title: "Kind", cell: ({ kind }) => kind },
    ]),
  );
  const hint =
    "The search finds nodes, hostlists, switches, links and GUIDs. For a slow job, give its id, or its nodes and a time.";
  put(
    root,
    heading("Search", hint),
    el("div", "controls", textParam("For", "for", text, "")),
    card(
      count(matches.length, "name"),
      null,
      matches.length ? list : empty(`No node or switch has “${text}” in its name.`),
    ),
  );
}
