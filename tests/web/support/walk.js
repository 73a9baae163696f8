// A reader who clicks and types at random, and never doubts an address.

import assert from "node:assert/strict";
import { drawn, refresh } from "./browser.js";

const ODD_VALUES = {
  since: ["all", "1d12h", "now", "0026-03-03", "2020-01-01 10:00", "99y", "soon", "2999-01-01"],
  until: ["now", "2 days", "1970-01-01", "2026-13-45", "9999-12-31", ""],
  time: ["1d12h", "now", "0001-01-01T00:00Z", "2026-02-30", "3d", "%"],
  measure: ["1", "2", "0", "-1", "1e3", "999", "constructor"],
  nodes: ["cn001", "cn[001-004],zz9", "cn[", "cn[9-1]", "<b>", "cn[1-999999999]", " "],
  page: ["-1", "1.5", "NaN", "999"],
  max_nodes: ["0", "-3", "1e99"],
  path: ["across", "__proto__"],
  window: ["1h", "soon"],
  rail: ["mlx5_9"],
  by: ["nodes", "time", "mark", "stack", "toString"],
  overlay: ["bytes", "none", "valueOf"],
};

/** Mulberry32: seeded, and good enough for choosing. */
function chooser(seed) {
  return (items) => {
    seed = (seed + 0x6d2b79f5) | 0;
    let t = Math.imul(seed ^ (seed >>> 15), seed | 1);
    t = (t + Math.imul(t ^ (t >>> 7), t | 61)) ^ t;
    return items[((t ^ (t >>> 14)) >>> 0) % items.length];
  };
}

async function followLink(page, choose) {
  const links = await page.$$eval('main a[href^="#/"]', (all) => all.map((a) => a.hash));
  if (links.length) await page.show(choose(links).slice(2));
}

/** A key at a time, with something happening after each. The field must end up with every one. */
async function typeSlowly(page, choose, disturbances) {
  const fields = await page.locator("main input:not([type])").all();
  if (!fields.length) return;
  const field = await choose(fields).elementHandle();
  const text = choose(["cn0", "3d", "x[1"]);
  await field.fill("");
  for (const key of text) {
    await page.keyboard.type(key);
    await (disturbances.shift() ?? refresh)(page);
  }
  const state = await field.evaluate((input) => [input.value, input === document.activeElement]);
  assert.deepEqual(state, [text, true], page.url());
  await page.keyboard.press("Enter");
  await drawn(page);
}

/** Visits each view with odd parameters, and does something there. Stops the daemon on the way. */
export async function walk(page, site, views, seed) {
  const choose = chooser(seed);
  const outage = [
    () => site.stop().then(() => refresh(page)),
    () => site.serve().then(() => refresh(page)),
  ];
  for (const view of views) {
    const names = [choose(Object.keys(ODD_VALUES)), choose(["since", "until", "time"])];
    const odd = new URLSearchParams(names.map((name) => [name, choose(ODD_VALUES[name])]));
    await page.show(`${view}${view.includes("?") ? "&" : "?"}${odd}`);
    if (choose([true, false])) {
      await typeSlowly(page, choose, outage);
    } else {
      await page.show(view);
      await followLink(page, choose);
    }
    assert.notEqual((await page.locator("main h1").innerText()).trim(), "", page.url());
    assert.doesNotMatch(
      await page.locator("main").innerText(),
      /NaN|undefined|\[object/,
      page.url(),
    );
  }
  assert.deepEqual(outage, [], "the walk met no field to type in");
}
