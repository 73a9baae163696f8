// What the pages say, held against the exported samples and against each other.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, describe, it } from "node:test";
import { pathToFileURL } from "node:url";
import { PHONE, accessibilityFindings, drawn, launchBrowser, onPage } from "./support/browser.js";
import { Site, rowsOfCsv } from "./support/site.js";

const numberIn = (text) => Number(/[\d,.]+/.exec(text)[0].replaceAll(",", ""));

function median(values) {
  const sorted = values.map(Number).sort((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

function assertNear(shown, true_, share, what) {
  assert(Math.abs(shown / true_ - 1) <= share, `${what}: ${shown} is shown, and ${true_} is true`);
}

/** A table's rows, as objects by heading. A time is given as ISO 8601. */
function rowsOf(page, name) {
  return page.getByRole("group", { name, exact: true }).evaluate((table) => {
    const headings = [...table.querySelectorAll("th")].map((cell) => cell.textContent);
    const textOf = (cell) => cell.querySelector("time")?.dateTime ?? cell.textContent;
    return [...table.querySelectorAll("tbody tr")].map((row) =>
      Object.fromEntries([...row.cells].map((cell, i) => [headings[i], textOf(cell)])),
    );
  });
}

const figuresOf = (page) =>
  page.$$eval(".figures > div", (all) =>
    Object.fromEntries(all.map((each) => [...each.children].map((part) => part.textContent))),
  );

describe("the dashboard on a busy cluster with a bad cable", () => {
  let browser, site, incidents, cable, cableIncident;
  const visit = (body, options = {}) => onPage(browser, site.url, options, body);
  const exported = async (...filter) => rowsOfCsv(await site.text("export", ...filter));

  before(async () => {
    const cluster = { scene: "busy", feed: "import", topology: "routes", nodes: 256, measures: 2 };
    [browser, site] = await Promise.all([launchBrowser(), Site.simulated(cluster)]);
    ({ incidents } = await site.run("incidents"));
    cable = (await site.run("fabric")).links.find(({ rate, best_rate }) => rate !== best_rate);
    cableIncident = incidents.find(({ culprit }) => culprit === cable.name);
    assert(cableIncident, `${cable.name} raised no incident`);
    await site.serve();
  });

  after(() => Promise.all([browser?.close(), site?.remove()]));

  it("lists every open incident, and shows the bad cable's ends and evidence in one click", () =>
    visit(async (page) => {
      await page.show("");
      const listed = await page.locator(".items a[href*='/incident/']").allTextContents();
      assert.deepEqual(
        listed,
        incidents.map(({ summary }) => summary),
      );

      await page.getByRole("link", { name: cableIncident.summary }).click();
      await drawn(page);
      const ends = await page.locator(".hops .subject").evaluate((link) => {
        const [first, second] = link.querySelectorAll(".ports > *");
        const nameIn = (device) => device.querySelector("a").textContent;
        return [
          `${nameIn(link.previousSibling)} ${first.textContent}`,
          `${nameIn(link.nextSibling)} ${second.textContent}`,
        ];
      });
      assert.deepEqual(
        ends.sort(),
        cable.ends.map(({ device, port }) => `${device} port ${port}`).sort(),
      );
      await page.locator(".hops").getByText(`${cable.rate}, was ${cable.best_rate}`).waitFor();
      const [crossed, others] = await rowsOf(page, "Pairs that crossed it, and others");
      assertNear(
        numberIn(crossed["From expected"]),
        Math.abs(cableIncident.change) * 100,
        0.15,
        "crossed",
      );
      assert(numberIn(others["From expected"]) < 5, others["From expected"]);
    }));

  it("gives each incident the figures that its samples bear out", () =>
    visit(async (page) => {
      const sized = incidents.filter(({ kind }) => ["slow", "erratic"].includes(kind));
      assert(sized.length >= 4);
      for (const { id, measure, hostlist, began, worsened, change, summary } of sized) {
        await page.show(`incident/${id}`);
        const figures = await figuresOf(page);
        const [now, normal] = [
          figures.Now ?? figures["When it shows"],
          figures.Before ?? figures["Like nodes"],
        ].map(numberIn);
        assertNear(now / normal, 1 + change, 0.01, summary);
        const filter = ["--measure", String(measure), "--nodes", hostlist];
        const samples = await exported(...filter, "--since", worsened ?? began);
        // Its figures are those of the bad samples on one class of path, in one group.
        const near = samples.filter(({ value }) => Math.abs(value / now - 1) < 0.1);
        assert(near.length >= 3, summary);
        assertNear(now, median(near.map(({ value }) => value)), 0.05, summary);
      }
    }));

  it("gives a node the same figures on the map and on its own page", () =>
    visit(async (page) => {
      const { measure } = incidents.find(({ kind, scope }) => kind === "slow" && scope === "node");
      await page.show(`map?measure=${measure}&max_nodes=1000`);
      const onMap = await rowsOf(page, "Nodes furthest from what was expected");
      const oneOfEach = new Map(onMap.map((row) => [row.Incident, row]));
      assert(oneOfEach.size >= 2);
      for (const row of oneOfEach.values()) {
        await page.show(`node/${row.Node}?measure=${measure}`);
        const own = await page.locator(`tr:has(a[href$="measure=${measure}"])`).first().innerText();
        for (const text of [row.Value, row["From expected"], row.Incident])
          assert(own.includes(text), `${row.Node}: ${text} is not in ${own}`);
      }
    }));

  it("draws a trend from the very samples in its CSV", () =>
    visit(async (page) => {
      const { nodes } = await site.run("nodes");
      const groups = new Map(nodes.map(({ name, group }) => [name, group]));
      await page.show(
        `trends?measure=${cableIncident.measure}&since=all&path=across&max_points=5000`,
      );
      const [download] = await Promise.all([
        page.waitForEvent("download"),
        page.getByRole("button", { name: "Download CSV" }).click(),
      ]);
      const samples = rowsOfCsv(readFileSync(await download.path(), "utf8")).filter(
        ({ value }) => value,
      );
      await page.getByText("As a table").click();
      const points = await rowsOf(page, "Points of the trend");
      assert.equal(
        points.reduce((sum, point) => sum + numberIn(point.Samples), 0),
        samples.length,
      );
      for (const line of new Set(points.map(({ Line }) => Line))) {
        let own = samples.filter(({ node }) => `group ${groups.get(node)}` === line);
        for (const point of points.filter(
          ({ Line, Samples }) => Line === line && Samples !== "0",
        )) {
          const values = own.filter(({ time }) => time >= point.From).map(({ value }) => value);
          assertNear(numberIn(point.Median), median(values), 0.006, `${line} from ${point.From}`);
          own = own.filter(({ time }) => time < point.From);
        }
      }
    }));

  it("lists in the report the incidents that the dashboard does, in the same words", async () => {
    const url = pathToFileURL(
      (await site.run("report", "--since", "40d", site.path("report.html"))).file,
    ).href;
    let reported;
    await onPage(browser, url, {}, async (page) => {
      await page.goto(url);
      const rows = page.locator("tr", { hasText: /^#\d+/ });
      reported = await rows.locator("td:last-child").allTextContents();
    });
    await visit(async (page) => {
      await page.show("incidents?since=40d");
      const confirmed = page.locator(".items li", { hasNotText: /suspect ·|merged into/ });
      assert.deepEqual(reported.sort(), (await confirmed.locator("a").allTextContents()).sort());
    });
  });

  it("finds a switch by its GUID, a link by its name, and the fault behind a slow job", () =>
    visit(
      async (page) => {
        async function search(text, heading) {
          await page.getByRole("searchbox").fill(text);
          await page.keyboard.press("Enter");
          await page.getByRole("heading", { name: heading }).waitFor();
        }
        const leaf = await site.run("fabric", cable.ends[0].device);
        await page.show("incidents");
        await search(leaf.guid, `Switch ${leaf.name}`);
        assert.match((await rowsOf(page, "Its links"))[0].Rate, /, was /);
        await search(cable.name, `Link ${cable.name}`);
        await search("4815162", "Why was this job slow?");
        const { hostlist, summary } = incidents.find(({ scope }) => scope === "node");
        await search(`${hostlist} 1h`, "The fabric was at fault");
        await page.getByRole("link", { name: summary }).waitFor();
      },
      { expected: /status of (40[04]|500)/ },
    ));

  it("draws the fabric with the cable at fault now, and with nothing wrong before", () =>
    visit(
      async (page) => {
        const ends = cable.ends.map(({ device }) => device);
        for (const view of [
          `link/${cable.name}`,
          `switch/${ends[0]}`,
          "pair/cn001,cn150",
          "fabric",
        ]) {
          await page.show(view);
          assert.deepEqual(await accessibilityFindings(page), [], view);
          assert(
            await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth),
            view,
          );
        }
        assert.match(await page.locator(".legend").innerText(), /at fault/);
        await page
          .getByRole("link", { name: `The link ${cable.name} runs at` })
          .first()
          .waitFor();
        await page.show("fabric?time=29d");
        assert.doesNotMatch(await page.locator("main").innerText(), /at fault|degraded/);
      },
      { viewport: PHONE },
    ));
});
