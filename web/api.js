// Every request to the daemon. The page uses nothing but the public API.

import { capital } from "./lib/format.js";
import { query } from "./lib/route.js";
import { remember, setting } from "./lib/settings.js";

/** @import { Params } from "./lib/route.js" */
/** @import { Answers, Session } from "./types.js" */

const PATIENCE_MS = 20000;
const LONGEST_HEADER = 1000;
const NEWLINE = 10;

export class ApiError extends Error {
  /** @param {string} message @param {number} status 0 if there was no answer */
  constructor(message, status) {
    super(capital(message));
    this.status = status;
    this.wantsToken = status === 401;
    // A proxy answers 502 or 504 for a daemon that is gone.
    this.unreachable = [0, 502, 504].includes(status);
  }
}

/** @param {string} path @param {RequestInit} options */
async function send(path, options) {
  const headers = new Headers(options.headers);
  const token = setting("token");
  if (token) headers.set("Authorization", `Bearer ${token}`);
  const response = await fetch(`api/v1/${path}`, { ...options, headers }).catch(() => {
    throw new ApiError("the daemon cannot be reached", 0);
  });
  if (response.ok) return response;

  if (response.status === 401) remember("token", "");
  const body = await response.json().catch(() => ({}));
  throw new ApiError(body.error ?? `the server answered ${response.status}`, response.status);
}

/** @param {string} path @param {RequestInit} [options] */
async function exchange(path, options) {
  const response = await send(path, { ...options, signal: AbortSignal.timeout(PATIENCE_MS) });
  return response.json().catch(() => {
    throw new ApiError("the daemon’s answer was cut short", 0);
  });
}

/**
 * @template {keyof Answers} Name
 * @param {Name} name
 * @param {Params} [params]
 * @returns {Promise<Answers[Name]>}
 */
export function get(name, params = {}) {
  return exchange(name + query(params));
}

/** @returns {Promise<Session>} */
export const getSession = () => exchange("");

/** @param {string} name @param {object} body @returns {Promise<Record<string, unknown>>} */
export function post(name, body) {
  const headers = { "Content-Type": "application/json" };
  const who = setting("who") || undefined;
  return exchange(name, { method: "POST", headers, body: JSON.stringify({ who, ...body }) });
}

/** For `catch`, in a view that stays useful when its question is refused: gives the reason.
 * @param {unknown} error */
export function asRefusal(error) {
  if (error instanceof ApiError && !error.unreachable && !error.wantsToken) return error.message;
  throw error;
}

/** For `catch`: what does not exist is null, and any other failure stays one.
 * @param {unknown} error */
export function ifMissing(error) {
  if (error instanceof ApiError && error.status === 404) return null;
  throw error;
}

/**
 * One file of the samples that several questions give. Fetched rather than linked, since a link
 * cannot carry the token.
 * @param {Params[]} questions
 */
export async function exportCsv(questions) {
  const parts = [];
  for (const params of questions) {
    const csv = await (await send(`export${query(params)}`, {})).blob();
    const header = new Uint8Array(await csv.slice(0, LONGEST_HEADER).arrayBuffer());
    parts.push(parts.length ? csv.slice(header.indexOf(NEWLINE) + 1) : csv);
  }
  return new Blob(parts, { type: "text/csv" });
}
