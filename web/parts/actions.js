// The changes that an admin can make from the page.

import { ApiError, get, ifMissing, post } from "../api.js";
import { el } from "../lib/dom.js";
import { folded } from "../lib/hostlist.js";
import { go, toItem } from "../lib/route.js";
import { fromTyped, moment, seconds, zoneName } from "../lib/time.js";
import { field } from "./controls.js";
import { actionButton, input } from "./dialog.js";

/** @import { Change, Incident, Silence, Status } from "../types.js" */

const reasonField = () => input("Reason (optional)", "reason");

/** @param {string} label @param {string} value @param {boolean} required */
function nodesField(label, value, required) {
  const placeholder = "cn[001-016]";
  return input(label, "nodes", { value, required, placeholder, spellcheck: "false" });
}

/** @param {string} label @param {string} name @param {string[]} names */
function optionalChoice(label, name, names) {
  const options = names.map((each) => el("option", {}, each));
  return field(label, el("select", { name }, el("option", { value: "" }, "All"), options));
}

/** @param {string} label @param {string} name */
function checkbox(label, name) {
  return el("label", "row", el("input", { type: "checkbox", name, value: "true" }), label);
}

/** The daemon takes names that it has yet to meet. Typed here, they are slips.
 * @param {string | undefined} nodes */
async function requireKnown(nodes) {
  if (!nodes) return;
  const found = await get("nodes", { nodes, stale: true }).catch(ifMissing);
  if (found && !found.unknown) return;
  const part = !found && (await get("fabric", { name: nodes }).catch(ifMissing));
  if (part && part.kind === "switch")
    throw new ApiError(`${nodes} is a switch; the nodes under it are ${part.nodes ?? "none"}`, 404);
  throw new ApiError(`there is no node ${folded(found?.unknown ?? nodes, 200)}`, 404);
}

/** @param {Incident} incident */
export function ackButton({ id }) {
  const action = () => ({
    title: `Acknowledge incident ${id}`,
    explanation: "Tells the others that it has been seen. It stays open until it measures well.",
    verb: "Acknowledge",
    fields: [reasonField()],
    submit: (/** @type {object} */ values, /** @type {string} */ retry_key) =>
      post("ack", { id, ...values, retry_key }).then(() => `Incident ${id} acknowledged`),
  });
  return actionButton("Acknowledge", action, "primary");
}

/** @param {Incident} incident */
export function acceptButton({ id }) {
  return actionButton("Accept", () => ({
    title: `Accept incident ${id}`,
    explanation: "Closes it, and makes today’s level the normal one from now on.",
    verb: "Accept as normal",
    fields: [reasonField()],
    submit: (values, retry_key) =>
      post("accept", { id, ...values, retry_key }).then(() => `Incident ${id} accepted`),
  }));
}

/** @param {string} nodes */
export function silenceButton(nodes) {
  return actionButton("Silence", () => ({
    title: "Silence alerts",
    explanation:
      "Holds back every alert about these nodes, while measuring goes on. To quieten one incident alone, acknowledge it.",
    verb: "Silence",
    fields: [
      nodesField("Nodes", nodes, false),
      checkbox("The whole cluster instead", "all"),
      input("For how long (30m, 4h, 2d)", "for", { value: "4h", required: true }),
      reasonField(),
    ],
    async submit({ all, nodes: list, ...values }, retry_key) {
      if (!all && !list) throw new ApiError("name some nodes, or choose the whole cluster", 400);
      if (!all) await requireKnown(list);
      await post("silence", { ...values, ...(all ? { all: true } : { nodes: list }), retry_key });
      return `Silenced ${all ? "everything" : folded(list)} for ${values.for}`;
    },
  }));
}

/** @param {Silence} silence */
export function unsilenceButton({ id, nodes }) {
  return actionButton("End", () => ({
    title: "End the silence",
    explanation: `Alerts about ${nodes ?? "everything"} are sent again.`,
    verb: "End silence",
    fields: [],
    submit: () => post("silence", { clear: id }).then(() => "Silence ended"),
  }));
}

/** @param {string} [nodes] @param {string} [switchName] */
export function markButton(nodes = "", switchName = "") {
  return actionButton("Add a mark", () => ({
    title: "Add a mark",
    explanation: "Notes a change that no fact shows, so that it can explain what follows.",
    verb: "Add mark",
    fields: [
      input("What changed", "text", { required: true, placeholder: "recabled rack 4" }),
      nodesField("Nodes (empty for the whole cluster)", nodes, false),
      input("Or a switch", "switch", { value: switchName, spellcheck: "false" }),
      input(`When, in ${zoneName()} (empty for now)`, "time", { type: "datetime-local" }),
    ],
    async submit({ time, ...values }, retry_key) {
      await requireKnown(values.nodes);
      await post("mark", { ...values, time: time && fromTyped(time), retry_key });
      return "Mark added";
    },
  }));
}

/** @param {Change} mark */
export function deleteMarkButton({ id, text }) {
  const action = () => ({
    title: `Delete mark ${id}`,
    explanation: `“${text}” will no longer be shown, or offered as a cause.`,
    verb: "Delete mark",
    fields: [],
    submit: () => post("mark/delete", { id }).then(() => "Mark deleted"),
  });
  return actionButton("Delete", action, "quiet");
}

/** @param {"run" | "verify"} name @param {Record<string, unknown>} body */
async function request(name, body) {
  const answer = await post(name, body);
  go(toItem("request", String(answer.request)));
  return `Request ${answer.request} accepted`;
}

/** @param {Status} status @param {string} [nodes] */
export function runButton({ checks, stacks }, nodes = "") {
  return actionButton("Run a check", () => ({
    title: "Run a check",
    explanation: "Measures now, whatever the budget, and even while paused.",
    verb: "Run",
    fields: [
      optionalChoice("Check", "check", checks),
      optionalChoice("Stack", "stack", stacks),
      nodesField("Nodes (optional)", nodes, false),
    ],
    submit: ({ check, ...values }, retry_key) =>
      request("run", { ...values, check: check && [check], retry_key }),
  }));
}

/** The newest first, each with a label for a list. */
export async function loadMarks() {
  const { changes } = await get("changes", { limit: 1000 });
  return changes
    .filter(({ type }) => type === "mark")
    .map((mark) => ({
      ...mark,
      label: `${moment(seconds(mark.time))}: ${folded(mark.text ?? "", 60)}`,
    }));
}

/** Its options arrive while the dialog is open. */
function markChoice() {
  const list = el("select", { name: "against" }, el("option", { value: "" }, "No mark"));
  loadMarks().then(
    (marks) => list.append(...marks.map(({ id, label }) => el("option", { value: id }, label))),
    () => list.append(el("option", { disabled: true }, "The marks could not be loaded")),
  );
  return field("Also compare with the time before", list);
}

/** Fills in a lone host's name. @param {HTMLElement} nodes the field @param {Status} status */
async function offerLoneHost(nodes, { coverage }) {
  const found = coverage.nodes <= 1 && (await get("nodes").catch(() => null));
  const control = nodes.querySelector("input");
  if (found && found.nodes.length === 1 && control) control.defaultValue ||= found.nodes[0].name;
}

/** @param {Status} status @param {string} [list] */
export function verifyButton(status, list = "") {
  return actionButton("Verify", () => {
    const nodes = nodesField("Nodes", list, true);
    offerLoneHost(nodes, status);
    return {
      title: "Verify nodes",
      explanation: "The gate after maintenance: each node passes, fails or stays untested.",
      verb: "Verify",
      fields: [
        nodes,
        markChoice(),
        input("Healthy partners (optional)", "partner"),
        input("Reservation (optional)", "reservation"),
        ...(status.scheduler === "slurm"
          ? [checkbox("Return drained nodes that pass to service", "resume")]
          : []),
      ],
      submit: (values, retry_key) => request("verify", { ...values, retry_key }),
    };
  });
}

/** @param {Status} status */
export function pauseButton({ paused }) {
  if (paused) {
    return actionButton("Resume", () => ({
      title: "Resume measuring",
      explanation: "Jobs are planned again, within the budget.",
      verb: "Resume",
      fields: [],
      submit: () => post("resume", {}).then(() => "Resumed"),
    }));
  }
  return actionButton("Pause", () => ({
    title: "Pause measuring",
    explanation: "No new jobs are started, but for those asked for by hand.",
    verb: "Pause",
    fields: [reasonField()],
    async submit(values) {
      const { was_paused, who, reason } = await post("pause", values);
      if (!was_paused) return "Paused";
      return {
        warning: `Measuring was paused already, by ${who}: ${reason ?? "no reason given"}.`,
      };
    },
  }));
}
