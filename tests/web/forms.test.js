// What is typed is kept, what is saved is saved once, and no address or stored value breaks a page.

import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { act, drawn, launchBrowser, onPage, refresh } from "./support/browser.js";
import { Site } from "./support/site.js";
import { walk } from "./support/walk.js";

const SEEDS = process.env.SOAK ? Array.from({ length: 30 }, (_, i) => i + 1) : [1];
const REFUSALS = /status of 40[04]|ERR_CONNECTION|ERR_EMPTY_RESPONSE/;

describe("the dashboard's forms", () => {
  let browser, site;
  const visit = (body, options = {}) => onPage(browser, site.url, options, body);
  const marks = async () =>
    (await site.run("changes")).changes.filter(({ type }) => type === "mark");

  before(async () => {
    [browser, site] = await Promise.all([
      launchBrowser(),
      Site.simulated({ nodes: 32, "sweeps-per-day": 1, measures: 2 }),
    ]);
    await site.serve();
  });

  after(() => Promise.all([browser?.close(), site?.remove()]));

  it("keeps what is typed in a second field while the first one's answer is drawn", () =>
    visit(async (page) => {
      await page.show("compare?by=nodes&b=cn020");
      await page.getByLabel("A", { exact: true }).fill("cn[001-008]");
      await page.keyboard.press("Tab");
      await page.locator(".verdict").waitFor();
      await page.keyboard.type("cn[009");
      await refresh(page);
      await page.keyboard.type("-016]\n");
      await page.locator(".verdict").getByText("cn[009-016]").first().waitFor();
    }));

  it("reads a typed time in the zone that the page shows", () =>
    visit(
      async (page) => {
        await page.show("incidents");
        await page.getByLabel("From").fill("2020-03-03 14:00");
        await page.keyboard.press("Enter");
        await page.getByText("during 3 Mar 2020 14:00 to").waitFor();
        assert.match(page.url(), /since=2020-03-03T13:00:00Z/);
        assert.equal(await page.getByLabel("From").inputValue(), "2020-03-03 14:00");
      },
      { timezoneId: "Europe/Berlin" },
    ));

  it("refuses a mark on unknown nodes, saves one once though it is retried, and deletes it", () =>
    visit(
      async (page) => {
        const dialog = page.getByRole("dialog");
        const save = async (problem) => {
          await dialog.locator(".primary").click();
          await dialog.getByRole("alert").getByText(problem).waitFor();
        };
        await page.show("changes");
        await page.getByRole("button", { name: "Add a mark" }).click();
        await dialog.getByLabel("What changed").fill("new cable");
        await dialog.getByLabel("Nodes").fill("cn001,cm002");
        await dialog.getByLabel("Your name").fill("night shift");
        await dialog.getByLabel("Token").fill(site.token);
        await save("There is no node cm002");

        await dialog.getByLabel("Nodes").fill("cn001");
        const loseAnswer = (route) => route.fetch().then(() => route.abort());
        await page.route("**/api/v1/mark", loseAnswer, { times: 1 });
        await save("cannot be reached");
        await dialog.locator(".primary").click();
        await page.locator("main li").getByText("night shift").waitFor();
        assert.equal((await marks()).length, 1);

        await act(page, "Delete", {});
        assert.deepEqual(await marks(), []);
      },
      { expected: /ERR_FAILED/ },
    ));

  it("says that somebody else has paused already", () =>
    visit(async (page) => {
      await page.show("jobs");
      await page.getByRole("button", { name: "Pause" }).click();
      await site.run("pause", "--reason", "acceptance test");
      await page.getByLabel("Your name").fill("night shift");
      await page.getByLabel("Token").fill(site.token);
      await page.keyboard.press("Enter");
      await page.getByRole("dialog").getByRole("alert").getByText("acceptance test").waitFor();
      await site.run("resume");
    }));

  it("draws the overview whatever time a stored mark has", () =>
    visit(async (page) => {
      const changes = ["26-03-03T14:00:00Z", "0026-03-03T14:00:00Z", null].map((time, id) => {
        return { type: "mark", id, time, text: "long ago", nodes: null, node_count: 0 };
      });
      await page.route("**/api/v1/changes*", (route) => route.fulfill({ json: { changes } }));
      await page.show("");
      assert.equal(await page.getByRole("link", { name: "long ago", exact: true }).count(), 3);
    }));

  it("names what an address holds that is unknown", () =>
    visit(
      async (page) => {
        await page.show("trends?measure=999");
        assert.match(await page.locator("h1").innerText(), /no measure 999/);
        await page.show("map?nodes=cn001,cm002");
        await page.locator(".notice").getByText("left out: cm002").waitFor();
      },
      { expected: REFUSALS },
    ));

  it("asks for the token when the daemon comes back wanting one", () =>
    visit(
      async (page) => {
        await page.route("**/api/v1/status", (route) => route.abort());
        await page.show("");
        const json = { error: "this needs the token" };
        await page.route("**/api/v1/status", (route) => route.fulfill({ status: 401, json }));
        await page.evaluate(() => document.dispatchEvent(new Event("visibilitychange")));
        await page.getByLabel("Token").waitFor();
        await drawn(page);
        assert.doesNotMatch(await page.locator("body").innerText(), /cannot be reached/);
      },
      { expected: /ERR_FAILED|status of 401/ },
    ));

  it("keeps what is typed into an error's page while the daemon is away", () =>
    visit(
      async (page) => {
        await page.show("incidents?since=soon");
        const field = page.getByLabel("Since");
        await field.fill("3");
        await site.stop();
        await refresh(page);
        await site.serve();
        await refresh(page);
        await page.keyboard.type("d");
        assert.equal(await field.inputValue(), "3d");
      },
      { expected: REFUSALS },
    ));

  for (const seed of SEEDS) {
    it(`survives a walk through every view: seed ${seed}`, () => {
      const views =
        `overview incidents incident/1 map map?show=pairs nodes node/cn001 trends changes
        compare compare?by=time jobs job/1 requests request/1 why?nodes=cn001
        fabric switch/leaf01 pair/cn001,cn020 search?for=leaf`.split(/\s+/);
      return visit((page) => walk(page, site, views, seed), { expected: REFUSALS });
    });
  }
});
