// How fast the dashboard draws, how much it weighs, and how its requests hold up under load.

import { execFile } from "node:child_process";
import { readdirSync } from "node:fs";
import { promisify } from "node:util";
import { drawn, launchBrowser, openPage } from "../web/support/browser.js";
import { Site } from "../web/support/site.js";

const ROUNDS = 3;
// Chromium is still starting a new tab's processes for a while, which is no cost of the page.
const NEW_TAB_MS = 500;
const CLIENTS = 50;
const LOAD_SECONDS = 10;

// The load test's daemon also measures this host, with real launches, once a second.
const PROBING = "checks: {allgather: {every: 1s, launches: 1}}\n";

const median = (values) => [...values].sort((a, b) => a - b)[values.length >> 1];

function report(what, figure, target = "") {
  console.log(`${what.padEnd(66)} ${figure.padStart(12)}  ${target}`.trimEnd());
}

/** So that there is a request and a job to show. The simulated nodes cannot run one. */
async function runOnThisHost(site) {
  const configuration = site.read("plumbline.yaml");
  site.write("plumbline.yaml", "{builtin_checks: false, checks: {own: {command: 'true'}}}");
  await site.run("run", "own");
  site.write("plumbline.yaml", configuration);
}

function checkCoverage(routes) {
  const drawnViews = routes.map((route) => route.split(/[/?]/)[0] || "overview");
  const missing = readdirSync("web/views")
    .map((file) => file.replace(".js", "").replace("component", "switch"))
    .filter((view) => !drawnViews.includes(view));
  if (missing.length) throw new Error(`no benchmark draws ${missing.join(", ")}`);
}

async function viewsOf(site) {
  const { incidents } = await site.run("incidents", "--all");
  const [widest] = incidents.filter(({ scope }) => scope === "group").concat(incidents);
  const { nodes } = await site.run("nodes");
  const { links } = await site.run("fabric");
  const cable = links.find(({ rate, best_rate }) => rate !== best_rate);
  const onCable = incidents.find(({ culprit }) => culprit === cable?.name);
  const onSwitch = incidents.find(({ scope }) => scope === "switch");
  const sides = [0, 64].map((from) => nodes.slice(from, from + 64).map(({ name }) => name));
  await runOnThisHost(site);
  const mark = await site.run("mark", "benchmark", "--time", "2d");
  return {
    overview: "",
    incidents: "incidents",
    incident: `incident/${widest.id}`,
    map: "map",
    "map, a week ago": "map?time=7d",
    matrix: "map?show=pairs",
    nodes: "nodes",
    node: `node/${nodes[7].name}?since=all`,
    trends: "trends?since=all",
    "compare, side by side": "compare",
    "compare, around a mark": `compare?by=mark&mark=${mark.id}`,
    "compare, two sets of nodes": `compare?by=nodes&a=${sides[0]}&b=${sides[1]}`,
    jobs: "jobs",
    job: "job/1",
    requests: "requests",
    request: "request/1",
    search: "search?for=leaf",
    changes: "changes",
    "why, of 64 nodes": `why?nodes=${sides[0]}&since=1d`,
    fabric: "fabric",
    switch: `switch/${nodes[7].switch}`,
    pair: `pair/${nodes[7].name},${nodes.at(-1).name}`,
    ...(cable && { link: `link/${cable.name}` }),
    ...(onCable && { "incident, on a link": `incident/${onCable.id}` }),
    ...(onSwitch && { "incident, on a switch": `incident/${onSwitch.id}` }),
  };
}

/** From an empty tab, with cold caches in both browser and daemon, to the drawn view. */
async function drawingTime_ms(browser, site, route) {
  await site.stop();
  await site.serve();
  const page = await openPage(browser, site.url);
  await page.addInitScript(() => {
    new MutationObserver(() => {
      if (document.querySelector("main")?.ariaBusy !== "false") return;
      requestAnimationFrame(() => setTimeout(() => (window.drawn_ms ??= performance.now())));
    }).observe(document, { subtree: true, attributeFilter: ["aria-busy"] });
  });
  await page.waitForTimeout(NEW_TAB_MS);
  await page.show(route);
  const time_ms = await (await page.waitForFunction(() => window.drawn_ms)).jsonValue();
  await page.close();
  // The search asks whether its text is a name, and is told that it is not.
  if (page.complaints.length && !/^(none|search)/.test(route))
    throw new Error(page.complaints.join("\n"));
  return time_ms;
}

async function measureViews(browser, site, name) {
  const views = Object.entries({
    "baseline, the page with no view": "none",
    ...(await viewsOf(site)),
  });
  checkCoverage(views.map(([, route]) => route));
  const times = views.map(() => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [i, [, route]] of views.entries())
      times[i].push(await drawingTime_ms(browser, site, route));
  }
  views.forEach(([view], i) =>
    report(
      `${name}: ${view}`,
      `${median(times[i]).toFixed(0)} ms`,
      `best ${Math.min(...times[i]).toFixed(0)} ms${i ? "; target 1000 ms" : ""}`,
    ),
  );
}

/** What a browser fetches for the overview. */
async function overviewResources(browser, site) {
  const page = await openPage(browser, site.url);
  await page.show("");
  await drawn(page);
  const resources = await page.evaluate(() =>
    performance
      .getEntriesByType("resource")
      .map(({ name, decodedBodySize }) => [name, decodedBodySize]),
  );
  await page.close();
  return new Map(resources);
}

/** Asks for the addresses in turn, as a browser would, from many clients at once. */
async function load(site, urls) {
  const paths = urls.map((url) => JSON.stringify(url.slice(site.url.length - 1)));
  const script = site.write(
    "load.lua",
    `local paths, i = {${paths}}, 0
     function request()
       i = i % #paths + 1
       return wrk.format("GET", paths[i], {Host = "${new URL(site.url).host}", ["Accept-Encoding"] = "gzip"})
     end
     function done(summary, latency)
       local e = summary.errors
       print("result", latency:percentile(99) / 1000, summary.requests, e.connect + e.read + e.write + e.status + e.timeout)
     end`,
  );
  const flags = ["-t1", `-c${CLIENTS}`, `-d${LOAD_SECONDS}s`, "--timeout", "30s", "-s", script];
  const { stdout } = await promisify(execFile)("wrk", [...flags, site.url]);
  const [p99_ms, requests, errors] = /^result\t(.*)$/m.exec(stdout)[1].split("\t").map(Number);
  return {
    p99: `${p99_ms.toFixed(1)} ms`,
    note: `${Math.round(requests / LOAD_SECONDS)} requests/s, ${errors} errors`,
  };
}

async function measureLoad(browser, site, name) {
  await site.stop();
  site.write("plumbline.yaml", PROBING);
  await site.serve();
  const resources = await overviewResources(browser, site);
  const code = [...resources].filter(([url]) => /\.(js|css)$/.test(url));
  const size = code.reduce((sum, [, bytes]) => sum + bytes, 0);
  report(
    "the overview's scripts and styles, uncompressed",
    `${(size / 1000).toFixed(0)} KB`,
    "target 250 KB",
  );

  const baseline = await load(site, [`${site.url}icon.svg`]);
  report(
    `${name}, ${CLIENTS} clients: p99 of baseline, a static file`,
    baseline.p99,
    baseline.note,
  );
  const launches = async () =>
    (await site.run("jobs", "--limit", "1000")).jobs.reduce((sum, job) => sum + job.outcomes.ok, 0);
  const before = await launches();
  const questions = [...resources.keys()].filter((url) => url.includes("/api/"));
  // In the first run, all clients at once wait for the first answers to be made.
  for (const phase of ["from a cold cache", "thereafter"]) {
    const { p99, note } = await load(site, questions);
    report(
      `${name}, ${CLIENTS} clients: p99 of the overview, ${phase}`,
      p99,
      `target 100 ms; ${note}`,
    );
  }
  report("probe launches that ended well meanwhile", String((await launches()) - before));
}

const browser = await launchBrowser();
for (const [name, options] of [
  ["256 nodes, a year", { nodes: 256, days: 365, "sweeps-per-day": 2, measures: 4 }],
  [
    "10,000 nodes",
    { scene: "busy", feed: "import", topology: "routes", nodes: 10000, days: 14, measures: 4 },
  ],
]) {
  const site = await Site.simulated(options);
  try {
    await measureViews(browser, site, name);
    if (options.nodes === 10000) await measureLoad(browser, site, name);
  } finally {
    await site.remove();
  }
}
await browser.close();
