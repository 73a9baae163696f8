// An admin's main tasks, on a simulated month with known faults.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { once } from "node:events";
import { after, before, describe, it } from "node:test";
import { pathToFileURL } from "node:url";
import {
  PHONE,
  accessibilityFindings,
  act,
  drawn,
  launchBrowser,
  onPage,
} from "./support/browser.js";
import { Site } from "./support/site.js";

const MARKUP_NODE = "<img/src=x/onerror=alert(1)>";
const MARKUP_MARK = `<script>alert("rack 4")</script> & <b>more</b>`;

describe("the dashboard on a simulated month", () => {
  let browser, site, firmware, mark;
  const visit = (body, options = {}) => onPage(browser, site.url, options, body);
  const paramsOf = (page) => new URLSearchParams(page.url().split("?")[1]);
  const button = (page, name) => page.getByRole("button", { name, exact: true });

  before(async () => {
    [browser, site] = await Promise.all([
      launchBrowser(),
      Site.simulated({ nodes: 64, "sweeps-per-day": 3 }),
    ]);
    const { incidents } = await site.run("incidents");
    firmware = incidents.find(({ causes }) => causes[0]?.fact?.endsWith("firmware"));
    assert(firmware, "the simulated firmware roll-out raised no incident");
    mark = await site.run(
      "mark",
      MARKUP_MARK,
      "--nodes",
      firmware.hostlist,
      "--time",
      firmware.began,
    );
    const sample = `${new Date().toISOString()},odd,latency,1,us,odd`;
    await site.run(
      "import",
      site.write("odd.csv", `time,check,metric,value,unit,node\n${sample}\n`),
    );
    // An older version's import took any name.
    await site.sql(`UPDATE nodes SET name = '${MARKUP_NODE}' WHERE name = 'odd'`);
    [firmware] = (await site.run("incidents", String(firmware.id))).incidents;
    await site.serve();
  });

  after(() => Promise.all([browser?.close(), site?.remove()]));

  it("leads from the overview to a culprit and its cause in one click", () =>
    visit(async (page) => {
      await page.show("");
      await page.getByRole("link", { name: firmware.summary }).click();
      await drawn(page);
      assert.equal(await page.locator("h1").innerText(), firmware.summary);
      assert(await page.getByRole("link", { name: firmware.hostlist }).first().isVisible());
      const { fact, from, to } = firmware.causes[0];
      const cause = await page.locator(".cause").first().innerText();
      assert(cause.includes(`${fact}: ${from} → ${to}`), cause);
      const affected = firmware.nodes.length;
      assert.match(
        cause,
        new RegExp(`${affected} of ${affected} affected.*\\b0 of \\d+ other`, "s"),
      );
      assert(
        await page.getByRole("figure", { name: "against the rest" }).locator("canvas").isVisible(),
      );
    }));

  it("acknowledges with the token, and not without", () =>
    visit(
      async (page) => {
        const acked = async () =>
          (await site.run("incidents", String(firmware.id))).incidents[0].acked;
        await page.show(`incident/${firmware.id}`);
        await button(page, "Acknowledge").click();
        assert.deepEqual(await accessibilityFindings(page), []);
        await page.getByLabel("Reason").fill("vendor called");
        await page.getByLabel("Your name").fill("night shift");
        await page.getByLabel("Token").fill("wrong");
        await page.keyboard.press("Enter");
        await page.getByRole("dialog").getByRole("alert").waitFor();
        assert.equal(await acked(), false);

        await page.getByLabel("Token").fill(site.token);
        await page.keyboard.press("Enter");
        await page.locator("main").getByText("vendor called").waitFor();
        await page.locator("main").getByText("Acked by night shift").waitFor();
        assert.equal(await acked(), true);
      },
      { expected: /status of 401/ },
    ));

  it("silences, marks and pauses, asking for the token once", () =>
    visit(
      async (page) => {
        await page.show("incidents");
        await act(page, "Silence", {
          Nodes: firmware.hostlist,
          Reason: "flashing",
          "Your name": "night shift",
          Token: site.token,
        });
        for (const view of [`node/${firmware.nodes[0]}`, `incident/${firmware.id}`]) {
          await page.show(view);
          assert.match(
            await page.getByRole("group", { name: "Silences" }).innerText(),
            /night shift.*flashing/s,
          );
        }
        await page.getByRole("group", { name: "Silences" }).getByText(firmware.hostlist).waitFor();
        await act(page, "End", {});
        assert.deepEqual((await site.run("silence", "--list")).silences, []);

        await page.show("jobs");
        await act(page, "Add a mark", { "What changed": "new cables", When: "2020-03-03T14:00" });
        const { changes } = await site.run("changes", "--until", "2021-01-01");
        assert.deepEqual(
          changes.map(({ text, time }) => [text, time]),
          [["new cables", "2020-03-03T13:00:00Z"]],
        );
        await act(page, "Pause", { Reason: "acceptance run" });
        await page.locator(".notice").getByText("acceptance run").waitFor();
        await act(page, "Resume", {});
      },
      { timezoneId: "Europe/Berlin" },
    ));

  it("zooms a trend, keeps the range in the address, and downloads its samples", () =>
    visit(async (page) => {
      const days = () =>
        (Date.parse(paramsOf(page).get("until")) - Date.parse(paramsOf(page).get("since"))) /
        86400e3;
      await page.show(`trends?measure=${firmware.measure}&since=30d`);
      const { x, y, width } = await page.locator(".u-over").boundingBox();
      await page.mouse.move(x + width * 0.4, y + 100);
      await page.mouse.down();
      await page.mouse.move(x + width * 0.6, y + 100, { steps: 3 });
      await page.mouse.up();
      await drawn(page);
      assert(Math.abs(days() - 6) < 0.2, page.url());

      await button(page, "Zoom in").press("Enter");
      await drawn(page);
      assert(Math.abs(days() - 3) < 0.1, page.url());

      const [download] = await Promise.all([
        page.waitForEvent("download"),
        button(page, "Download CSV").click(),
      ]);
      const [header, ...rows] = readFileSync(await download.path(), "utf8")
        .trim()
        .split(/\r?\n/);
      const times = rows.map((row) => row.split(",")[header.split(",").indexOf("time")]);
      assert(times.length > 100);
      assert(
        times.every(
          (time) => time >= paramsOf(page).get("since") && time <= paramsOf(page).get("until"),
        ),
      );
    }));

  it("compares the two sides of a mark", () =>
    visit(async (page) => {
      await page.show("trends");
      await page.getByRole("link", { name: MARKUP_MARK, exact: true }).click();
      await drawn(page);
      assert.equal(paramsOf(page).get("mark"), String(mark.id));
      assert.match(await page.locator(".verdict").innerText(), /is worse in \d+ of/);
      const row = page.getByRole("row", { name: "pairs: 8 B latency" }).first();
      assert.match(await row.innerText(), /within a switch.*\+\d+%.*worse/s);
      assert(await page.getByRole("cell", { name: firmware.causes[0].to }).isVisible());
      assert.equal(await page.getByRole("figure", { name: "Distribution of launches" }).count(), 2);
    }));

  it("finds nodes by hostlist, and walks the map, from the keyboard", () =>
    visit(async (page) => {
      await page.show("map");
      await page.getByRole("application").focus();
      await page.keyboard.press("ArrowRight");
      await page.keyboard.press("ArrowRight");
      const name = await page.locator(".tooltip strong").innerText();
      await page.keyboard.press("Enter");
      await page.getByRole("heading", { name, level: 1 }).waitFor();

      await page.keyboard.press("/");
      await page.keyboard.type(`${firmware.hostlist}\n`);
      await drawn(page);
      assert.deepEqual(await page.locator("tbody td:first-child").allInnerTexts(), firmware.nodes);
    }));

  it("shows markup in a node's name or a mark as text", () =>
    visit(async (page) => {
      for (const [route, text] of [
        [`node/${encodeURIComponent(MARKUP_NODE)}`, MARKUP_NODE],
        ["nodes", MARKUP_NODE],
        [`node/${firmware.nodes[0]}`, MARKUP_MARK],
      ]) {
        await page.show(route);
        assert((await page.locator("main").innerText()).includes(text), route);
        assert.equal(await page.locator("main :is(img, script, b)").count(), 0, route);
      }
    }));

  it("is served under a strict Content-Security-Policy", async () => {
    const policy = (await fetch(site.url)).headers.get("Content-Security-Policy");
    assert.match(policy, /default-src '(self|none)'/);
    assert.doesNotMatch(policy, /unsafe|\*|https?:/);
  });

  for (const options of [{ colorScheme: "light" }, { colorScheme: "dark", viewport: PHONE }]) {
    it(`draws every view accessibly and within the screen: ${JSON.stringify(options)}`, () =>
      visit(async (page) => {
        const views = [
          "",
          "incidents",
          `incident/${firmware.id}`,
          "map",
          "map?show=pairs",
          "nodes?coverage=in_incidents",
          `node/${firmware.nodes[0]}`,
          "trends",
          "compare",
          `compare?by=mark&mark=${mark.id}`,
          "jobs",
        ];
        for (const view of views) {
          await page.show(view);
          assert.deepEqual(await accessibilityFindings(page), [], view);
          assert(
            await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth),
            view,
          );
        }
      }, options));
  }

  it("says what is wrong with an address", () =>
    visit(
      async (page) => {
        await page.show("incident/9999");
        assert.match(await page.locator("h1").innerText(), /no incident 9999/);
        await page.show("constructor");
        assert.match(await page.locator("h1").innerText(), /no view named constructor/);
      },
      { expected: /status of 404/ },
    ));

  it("keeps a view's controls when a hostlist has a slip", () =>
    visit(
      async (page) => {
        const field = page.locator("main").getByLabel("Nodes", { exact: true });
        await page.show("trends");
        await field.fill("cm01");
        await field.press("Enter");
        await page.getByRole("alert").getByText("No node is called cm01").waitFor();
        await field.fill(firmware.nodes[0]);
        await field.press("Enter");
        await page.locator(".legend").getByText(firmware.nodes[0], { exact: true }).waitFor();
        assert.equal(await page.getByRole("alert").innerText(), "");
      },
      { expected: /status of 404/ },
    ));

  it("counts a node as in an incident only if that sets it apart", () =>
    visit(async (page) => {
      const { incidents } = await site.run("incidents");
      const local = incidents.filter(({ scope }) => !["stack", "cluster"].includes(scope));
      await page.show("nodes?coverage=in_incidents");
      assert.deepEqual(
        new Set(await page.locator("tbody td:first-child").allInnerTexts()),
        new Set(local.flatMap(({ nodes }) => nodes)),
      );
    }));

  it("works under a proxy's path prefix", async (context) => {
    const proxy = createServer((incoming, outgoing) => {
      const target = site.url + incoming.url.replace("/fabric/", "");
      request(target, (answer) =>
        answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers)),
      ).end();
    });
    await once(proxy.listen(0, "127.0.0.1"), "listening");
    context.after(() => proxy.close());
    await onPage(browser, `http://127.0.0.1:${proxy.address().port}/fabric/`, {}, async (page) => {
      await page.show(`incident/${firmware.id}`);
      assert.equal(await page.locator("h1").innerText(), firmware.summary);
    });
  });

  it("writes a report that stands alone", async () => {
    const { file } = await site.run("report", site.path("report.html"));
    const url = pathToFileURL(file).href;
    await onPage(browser, url, {}, async (page) => {
      await page.goto(url);
      const text = await page.locator("main").innerText();
      for (const part of [firmware.summary, MARKUP_MARK, "node-hours", "Coverage"])
        assert(text.includes(part), part);
      assert((await page.locator("svg .line").count()) >= 2);
      assert.equal(await page.locator("script, img").count(), 0);
      assert.deepEqual(await accessibilityFindings(page), []);
    });
  });

  it("refreshes in place, and says when the daemon is gone and back", () =>
    visit(
      async (page) => {
        const refresh = () =>
          page.evaluate(() => document.dispatchEvent(new Event("visibilitychange")));
        await page.show("trends");
        await page.getByText("As a table").click();
        await page.mouse.move(0, 0);
        await page.evaluate(() => scrollTo(0, 400));

        await site.stop();
        await refresh();
        await page.getByRole("alert").getByText("The daemon cannot be reached").waitFor();
        await site.run("mark", "while it was down");
        await site.serve();
        await page.getByRole("link", { name: "while it was down", exact: true }).waitFor();

        assert.equal(await page.getByRole("alert").count(), 1);
        assert.equal(await page.getByRole("alert").innerText(), "");
        assert.equal(await page.evaluate(() => scrollY), 400);
        assert.equal(await page.locator("details[open] summary:focus").count(), 1);
      },
      { expected: /ERR_CONNECTION/ },
    ));
});
