// What surrounds every view: navigation, search, notices, and the choice of theme and time zone.

import { tooltip } from "../charts/figure.js";
import { dotted, el, put } from "../lib/dom.js";
import { capital, count } from "../lib/format.js";
import { folded } from "../lib/hostlist.js";
import { go, reload, toView } from "../lib/route.js";
import { addressOf } from "../lib/search.js";
import { remember, setting } from "../lib/settings.js";
import { clock, inUtc, moment, now, when, zoneName } from "../lib/time.js";
import { prose } from "./basics.js";
import { icon } from "./icons.js";
import { toastArea } from "./toast.js";

/** @import { Child } from "../lib/dom.js" */
/** @import { Route } from "../lib/route.js" */
/** @import { Status } from "../types.js" */
/** @import { Tone } from "./icons.js" */

const SECTIONS = ["overview", "incidents", "map", "fabric", "nodes", "trends", "compare", "jobs"];
const SECTION_OF = new Map(
  Object.entries({
    changes: "trends",
    switch: "fabric",
    link: "fabric",
    pair: "fabric",
    request: "jobs",
    requests: "jobs",
    why: "jobs",
  }),
);

const systemDark = matchMedia("(prefers-color-scheme: dark)");
const systemTheme = () => (systemDark.matches ? "dark" : "light");

function applyTheme() {
  document.documentElement.dataset.theme = setting("theme") || systemTheme();
  reload();
}

function themeButton() {
  function onclick() {
    const other = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
    // Choosing what the system has goes back to following it.
    remember("theme", other === systemTheme() ? "" : other);
    applyTheme();
  }
  const title = "Switch between light and dark";
  return el("button", { class: "quiet", title, "aria-label": title, onclick }, icon("theme"));
}

function zoneButton() {
  function onclick() {
    remember("zone", inUtc() ? "" : "utc");
    button.textContent = zoneName();
    reload();
  }
  const title = "Times are in this zone. Switch between local time and UTC";
  const button = el("button", { class: "quiet", title, onclick }, zoneName());
  return button;
}

function searchForm() {
  const label = "Find a node, hostlist, switch, link or GUID, or ask why a job was slow";
  const placeholder = "Node, switch, GUID or job id";
  const input = el("input", {
    type: "search",
    "aria-label": label,
    placeholder,
    title: "For a slow job, type its id, or its nodes and when it started: cn[001-016] 6h",
    spellcheck: "false",
  });
  /** @param {Event} event */
  function onsubmit(event) {
    event.preventDefault();
    go(addressOf(input.value.trim()));
    input.value = "";
  }
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || document.activeElement?.matches("input, select")) return;
    event.preventDefault();
    input.focus();
    input.select();
  });
  return el("form", { role: "search", onsubmit }, input);
}

/** @param {Tone} tone @param {Child[]} text */
function notice(tone, ...text) {
  return el("p", `notice ${tone}`, icon(tone), ...text);
}

/** @param {Status} status */
function pauseNotice({ paused }) {
  if (!paused) return null;
  const since = ["Measuring is paused since ", when(paused.time)];
  return notice("warning", dotted(since, paused.who, paused.reason));
}

/** @param {Status["incidents"]} incidents */
function openCount({ critical, warning, info }) {
  const open = critical + warning + info;
  const tone = (critical && "critical") || (warning && "warning") || "info";
  return (
    open > 0 && el("span", { class: `badge ${tone}`, title: count(open, "open incident") }, open)
  );
}

export function createFrame() {
  const tabs = new Map(
    SECTIONS.map((name) => [name, el("a", { href: toView(name) }, capital(name))]),
  );
  const brand = el(
    "a",
    { class: "brand", href: "#/", "aria-label": "plumbline" },
    el("img", { src: "icon.svg", alt: "", width: 24, height: 24 }),
    el("span", "wide-only", "plumbline"),
  );
  const main = el("main", { class: "stack", tabindex: -1 });
  const skip = el(
    "button",
    { class: "unseen", onclick: () => main.focus() },
    "Skip to the content",
  );
  const nav = el("nav", {}, [...tabs.values()]);
  const label = el("span", "site-label info");
  const bar = el("div", "bar", skip, brand, label, nav, searchForm(), zoneButton(), themeButton());
  const [notices, trouble] = [el("div"), el("div", { role: "alert" })];
  const footer = el("footer");
  put(document.body, el("header", "top", bar, trouble, notices), main, footer, tooltip, toastArea);
  applyTheme();
  systemDark.addEventListener("change", applyTheme);
  let answered_s = 0;
  let told = "";

  /** @param {string} message or "" when all is well */
  function showTrouble(message) {
    const since = answered_s ? `. Last updated ${moment(answered_s, true)} ${zoneName()}` : "";
    const text = message && `${message}${since}.`;
    if (text !== told) put(trouble, text && notice("critical", prose(text)));
    told = text;
    document.body.classList.toggle("unreachable", message !== "");
  }

  /** @param {Status} status @param {string | null} [unknown] nodes that the address names */
  function showStatus(status, unknown) {
    answered_s = now();
    showTrouble("");
    const leftOut =
      unknown && notice("warning", `Not known, and so left out: ${folded(unknown, 200)}`);
    put(notices, pauseNotice(status), leftOut);
    put(label, status.label);
    put(tabs.get("incidents") ?? nav, "Incidents", openCount(status.incidents));
    put(
      footer,
      el("span", {}, dotted(`plumbline ${status.version}`, `scheduler: ${status.scheduler}`)),
      el("span", {}, `Updated ${clock(answered_s, true)} ${zoneName()}`),
    );
  }

  /** @param {Route} route */
  function showRoute({ view }) {
    for (const [name, tab] of tabs)
      tab.ariaCurrent = [view, `${view}s`, SECTION_OF.get(view)].includes(name) ? "page" : null;
  }

  function isTypedIn() {
    const { activeElement } = document;
    return activeElement instanceof HTMLInputElement && activeElement.value !== "";
  }

  return { main, isTypedIn, showRoute, showStatus, showTrouble };
}
