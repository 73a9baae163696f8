// Asking before a change: for its particulars, the reader's name, and the token.

import { ApiError, getSession } from "../api.js";
import { el, put } from "../lib/dom.js";
import { reload } from "../lib/route.js";
import { remember, setting } from "../lib/settings.js";
import { prose } from "./basics.js";
import { field } from "./controls.js";
import { toast } from "./toast.js";

/** @import { Attributes } from "../lib/dom.js" */

/**
 * @typedef {object} Action
 * @property {string} title
 * @property {string} explanation
 * @property {string} verb
 * @property {HTMLElement[]} fields
 * @property {boolean} [onlyReads] so there is nothing to record a name with
 * @property {(values: Record<string, string>, retry_key: string) => Promise<string | {warning: string}>} submit
 *   returns what to tell. The key stays the same while the values do.
 */

/** @param {string} label @param {string} name @param {Attributes} [attributes] */
export function input(label, name, attributes = {}) {
  return field(label, el("input", { name, autocomplete: "off", ...attributes }));
}

export function tokenField() {
  const label = "Token (“plumbline token” prints it)";
  return input(label, "token", { type: "password", required: true, pattern: "[ -~]+" });
}

/** The filled-in fields, trimmed. @param {HTMLFormElement} form */
export function valuesOf(form) {
  const entries = [...new FormData(form)].map(([name, value]) => [name, String(value).trim()]);
  return /** @type {Record<string, string>} */ (Object.fromEntries(entries.filter(([, v]) => v)));
}

/** The daemon's errors end in advice for the command line. @param {ApiError} error */
function sentenceOf({ message, unreachable }) {
  const sentence = message.replace(/[;,] [^;]*(`plumbline | --[a-z]).*/, "");
  return unreachable ? `${sentence}. Trying again is safe: nothing is done twice.` : sentence;
}

/** Leaves out the questions that a proxy has answered by signing the reader in.
 * @param {HTMLElement} name @param {HTMLElement} token */
async function dropIfSignedIn(name, token) {
  const { user, may_change } = await getSession().catch(() => ({ user: null, may_change: false }));
  if (user) name.replaceWith(el("p", "muted small", `Recorded as done by ${user}.`));
  if (may_change) token.remove();
}

const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** @param {Action} action */
function openDialog({ title, explanation, verb, fields, onlyReads, submit }) {
  const problem = el("p", { class: "toned critical", role: "alert", hidden: true });
  const confirm = el("button", "primary", verb);
  const cancel = el("button", { type: "button", onclick: () => dialog.close() }, "Cancel");
  const name = input("Your name", "who", { value: setting("who"), required: true, maxlength: 40 });
  const token = tokenField();
  /** @type {Map<string, string>} */
  const keys = new Map();

  /** @param {string | {warning: string}} result */
  function finish(result) {
    reload();
    if (typeof result === "string") {
      toast(result);
      return dialog.close();
    }
    cancel.textContent = "Close";
    const warning = el("p", { class: "toned warning", role: "alert" }, result.warning);
    put(form, el("h2", {}, title), warning, el("div", "row", cancel));
    cancel.focus();
  }

  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    const { token: typed, who, ...values } = valuesOf(form);
    if (typed) remember("token", typed);
    if (who) remember("who", who);
    const asked = JSON.stringify(values);
    const key = keys.get(asked) ?? newKey();
    keys.set(asked, key);
    confirm.disabled = true;
    try {
      finish(await submit(values, key));
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      put(problem, prose(sentenceOf(error)));
      problem.hidden = false;
      // The token that it has may be the one that can only read.
      if (error.wantsToken || error.status === 403) problem.before(token);
    } finally {
      confirm.disabled = false;
    }
  }

  const form = el(
    "form",
    { class: "stack", onsubmit },
    el("h2", {}, title),
    el("p", "muted", explanation),
    fields,
    !onlyReads && name,
    !setting("token") && token,
    problem,
    el("div", "row", cancel, confirm),
  );
  const dialog = el("dialog", { "aria-label": title, onclose: () => dialog.remove() }, form);
  document.body.append(dialog);
  dialog.showModal();
  dropIfSignedIn(name, token);
}

/** @param {string} label @param {() => Action} action @param {string} [style] */
export function actionButton(label, action, style) {
  return el("button", { class: style, onclick: () => openDialog(action()) }, label);
}
