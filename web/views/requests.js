// Every run and verify that was asked for by hand, a page at a time.

import { get } from "../api.js";
import { dotted, put } from "../lib/dom.js";
import { toSame } from "../lib/route.js";
import { runButton, verifyButton } from "../parts/actions.js";
import { card, empty, heading, link } from "../parts/basics.js";
import { requestList } from "../parts/requests.js";

/** @import { Route } from "../lib/route.js" */
/** @import { Status } from "../types.js" */

/** @param {Route} route @param {Status} status */
export async function load({ params: { before } }, status) {
  return { status, before, ...(await get("requests", { before })) };
}

/** @param {HTMLElement} root @param {Awaited<ReturnType<typeof load>>} data */
export function render(root, { status, before, requests }) {
  const oldest = requests.at(-1)?.request ?? 0;
  const pages = dotted(
    before && link(toSame({ before: null }), "Newest"),
    oldest > 1 && link(toSame({ before: oldest }), "Older"),
  );
  put(
    root,
    heading("Runs and verifies", null, [runButton(status), verifyButton(status)]),
    card("Asked for by hand", pages, requests.length ? requestList(requests) : empty("None.")),
  );
}
