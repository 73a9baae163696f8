// Chromium, and pages that keep a record of all that a page must not do.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import axe from "axe-core";
import { chromium } from "playwright-core";

export const DESKTOP = { width: 1360, height: 900 };
export const PHONE = { width: 320, height: 740 };

// The whole browser spends more on opening a window than most tests do on their pages.
const BROWSERS = ["chromium-headless-shell", "chromium", "chromium-browser"];

export function launchBrowser() {
  const folders = process.env.PATH.split(delimiter);
  const paths = BROWSERS.flatMap((name) => folders.map((folder) => join(folder, name)));
  const executablePath = paths.find(existsSync);
  assert(executablePath, "chromium is not in PATH; run `make deps test`");
  const args = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"];
  return chromium.launch({ executablePath, args: [...args, "--disable-quic", "--disable-sync"] });
}

/** Resolves once the view that was last asked for is on the screen. */
export async function drawn(page) {
  const frame = () => page.evaluate(() => new Promise(requestAnimationFrame));
  await frame();
  await page.locator('main[aria-busy="false"] h1').waitFor();
  await frame();
}

/** Has the view loaded and drawn again, as its timer would. */
export async function refresh(page) {
  await page.evaluate(() => dispatchEvent(new Event("reload")));
  await drawn(page);
}

/** Presses a button, fills in its dialog by the fields' labels, and confirms. */
export async function act(page, name, fields) {
  await page.getByRole("button", { name, exact: true }).click();
  const dialog = page.getByRole("dialog");
  for (const [label, text] of Object.entries(fields)) await dialog.getByLabel(label).fill(text);
  await dialog.locator(".primary").click();
  await dialog.waitFor({ state: "detached" });
}

/** `page.show(route)` opens a view. `page.complaints` lists errors and outside requests. */
export async function openPage(browser, url, options = {}) {
  const page = await browser.newPage({ viewport: DESKTOP, timezoneId: "UTC", ...options });
  page.setDefaultTimeout(60000);
  const complaints = [];
  page.on("console", (message) => {
    if (["error", "warning"].includes(message.type())) complaints.push(message.text());
  });
  page.on("pageerror", (error) => complaints.push(error.stack));
  page.on("request", (request) => {
    if (!request.url().startsWith(url)) complaints.push(`outside request: ${request.url()}`);
  });
  async function show(route) {
    await page.goto(`${url}#/${route}`);
    await drawn(page);
  }
  return Object.assign(page, { complaints, show });
}

/** Runs `body` on a new page, which must have nothing to complain of but what is `expected`. */
export async function onPage(browser, url, { expected = /$^/, ...options }, body) {
  const page = await openPage(browser, url, options);
  try {
    await body(page);
  } finally {
    await page.close();
    assert.deepEqual(
      page.complaints.filter((complaint) => !expected.test(complaint)),
      [],
    );
  }
}

/** What axe-core holds to be serious or critical. */
export async function accessibilityFindings(page) {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  const options = { resultTypes: ["violations"], preload: false };
  const { violations } = await page.evaluate((given) => window.axe.run(given), options);
  return violations
    .filter(({ impact }) => ["serious", "critical"].includes(impact))
    .map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
}
