// A newcomer's first minutes, on one host with real MPI launches.

import assert from "node:assert/strict";
import { hostname } from "node:os";
import { after, before, describe, it } from "node:test";
import { accessibilityFindings, drawn, launchBrowser, onPage } from "./support/browser.js";
import { Site } from "./support/site.js";

describe("the dashboard on a lone host", () => {
  let browser;
  before(async () => (browser = await launchBrowser()));
  after(() => browser?.close());

  async function serve(context, configuration) {
    const site = new Site(configuration);
    context.after(() => site.remove());
    return site.serve();
  }

  it("never looks healthy before it has measured, and says what to do", async (context) => {
    const site = await serve(context, "builtin_checks: false");
    await onPage(browser, site.url, {}, async (page) => {
      for (const view of [
        "incidents",
        "map",
        "map?show=pairs",
        "fabric",
        "nodes",
        "trends",
        "compare",
        "jobs",
        "",
      ]) {
        await page.show(view);
        assert.equal(await page.locator("main :is(.verdict, .badge).ok").count(), 0, view);
      }
      assert.match(
        await page.locator("main").innerText(),
        /Nothing has been measured.*plumbline doctor/s,
      );
      assert.deepEqual(await accessibilityFindings(page), []);
    });
  });

  it("shows allgather with shared memory on and off, unasked, and the job behind it", async (context) => {
    const site = await serve(context, "{}");
    await onPage(browser, site.url, {}, async (page) => {
      await page.show("");
      const table = page.getByRole("group", { name: "allgather latency by size" });
      await table.waitFor({ timeout: 180000 });
      assert.match(await table.locator("thead").innerText(), /shm-on.*shm-off/s);
      assert.match(await table.locator("tbody tr").first().innerText(), /^8\sB(\s+[\d.,]+\sµs){2}/);
      for (const name of ["allgather latency against size", "Trend of allgather"]) {
        assert(
          await page.getByRole("figure", { name }).first().locator("canvas").isVisible(),
          name,
        );
      }

      await page.show("job/1");
      await page.getByRole("button", { name: "Show", exact: true }).click();
      await page.getByLabel("Token").fill(site.token);
      await page.getByRole("dialog").getByRole("button", { name: "Show" }).click();
      await page.getByRole("group", { name: "script" }).waitFor();
      await page.locator("summary").first().click();
      assert.match(
        await page.getByRole("group", { name: "Standard output" }).first().innerText(),
        /"plumbline":1/,
      );
      assert.match(
        await page.getByRole("group", { name: "script" }).innerText(),
        /plumbline-probe/,
      );
      assert.deepEqual(await accessibilityFindings(page), []);
    });
  });

  it("asks for the token where reading needs it, and runs a check", async (context) => {
    const site = await serve(
      context,
      `{http: {token_for_reads: true}, builtin_checks: false,
        checks: {own: {command: "echo took 3", every: 1d, metrics: {time: {match: 'took (3)', unit: s}}}}}`,
    );
    await onPage(browser, site.url, { expected: /status of 401/ }, async (page) => {
      await page.show("jobs");
      await page.getByLabel("Token").fill(site.token);
      await page.keyboard.press("Enter");
      await drawn(page);
      await page.getByRole("button", { name: "Run a check" }).click();
      await page.getByRole("dialog").getByLabel("Check").selectOption("own");
      await page.getByLabel("Your name").fill("night shift");
      await page.getByRole("button", { name: "Run", exact: true }).click();
      await page.getByRole("heading", { name: "Run own: 1 launch, no finding" }).waitFor();
      assert.match(
        await page.getByRole("group", { name: "Values" }).innerText(),
        /own: time.*3,000,000\sµs/s,
      );
      assert.match(await page.getByRole("group", { name: "jobs" }).innerText(), /#\d+\s+done/);
      await page.show("requests");
      assert.match(await page.locator(".items").innerText(), /Run own.*night shift/s);
    });
  });

  it("verifies a node, and gives the verdict", async (context) => {
    const site = await serve(
      context,
      "{builtin_checks: false, checks: {broken: {command: exit 3, scope: nodes, layout: each}}}",
    );
    await onPage(browser, site.url, {}, async (page) => {
      await page.show("nodes");
      await page.getByRole("group", { name: "Nodes" }).waitFor();
      await page.getByRole("button", { name: "Verify" }).click();
      const offered = (name) => document.querySelector("dialog [name=nodes]").value === name;
      await page.waitForFunction(offered, hostname().split(".")[0]);
      await page.getByLabel("Your name").fill("night shift");
      await page.getByLabel("Token").fill(site.token);
      await page.keyboard.press("Enter");
      const verdicts = page.getByRole("group", { name: "Verdict on each node" });
      assert.match(await verdicts.innerText(), /fail\s.*broken/s);
      assert.match(await page.getByRole("group", { name: "jobs" }).innerText(), /all failed/);
    });
  });
});
