// The one module that calls the Cutline server.

import * as connection from "./connection.js";
import { language, t } from "./language.js";

/** @import { Format, HistoryEntry, Library, Plugin, Problem, ProblemKind, Report, Result, Submission } from "./types.js" */

const API = 1;
/** Browsers open six connections to a host. Past this many streams, checks are polled, to leave some free. */
const MOST_STREAMS = 3;
/** The server sends a heartbeat every ten seconds. */
const SILENCE_MILLISECONDS = 45_000;
/** The server takes 1 MB of JSON. */
const MOST_JSON_BYTES = 1_000_000;

/** @type {Record<number, ProblemKind>} */
const KINDS = { 401: "unpaired", 404: "missing", 429: "busy" };

let streams = 0;

export class ServerError extends Error {
  /** @param {ProblemKind} kind @param {string} message */
  constructor(kind, message) {
    super(message);
    this.kind = kind;
  }
}

/** @param {unknown} error @returns {Problem} */
export function problemOf(error) {
  const kind = error instanceof ServerError ? error.kind : "refused";
  return { kind, message: error instanceof Error ? error.message : String(error) };
}

/** @param {number} milliseconds @returns {Promise<void>} */
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** @param {string} server */
const down = (server) => new ServerError("down", t("Nothing answers at {server}.", { server }));

/** @param {string} server */
const stranger = (server) =>
  new ServerError("refused", t("What answers at {server} is not a Cutline server.", { server }));

/**
 * @param {string} method
 * @param {string} path
 * @param {{body?: FormData | object, open?: boolean, signal?: AbortSignal}} [options] `open` needs no token.
 * @returns {Promise<Response>}
 */
export async function request(method, path, { body, open = false, signal } = {}) {
  const server = await connection.address();
  const headers = new Headers({ "Accept-Language": language });
  if (!open) {
    const token = await connection.token(server);
    if (!token) {
      await health();
      throw new ServerError("unpaired", t("The server is running, but does not know this browser yet."));
    }
    headers.set("Authorization", `Bearer ${token}`);
  }
  if (body && !(body instanceof FormData)) headers.set("Content-Type", "application/json");
  const reply = await fetch(`${server}/v${API}${path}`, {
    method,
    headers,
    signal,
    body: body instanceof FormData ? body : JSON.stringify(body),
    cache: "no-store",
    credentials: "omit",
    redirect: "error",
  }).catch(() => Promise.reject(down(server)));
  if (reply.ok) return reply;
  const message = (await reply.json().catch(() => undefined))?.error;
  if (typeof message === "string") throw new ServerError(KINDS[reply.status] ?? "refused", message);
  if (reply.status < 500) throw stranger(server);
  throw new ServerError(
    "refused",
    t("The server failed with status {status}. Its terminal says why.", { status: String(reply.status) }),
  );
}

/** @param {Parameters<typeof request>} parameters @returns {Promise<any>} */
export async function json(...parameters) {
  const reply = await request(...parameters);
  return reply.json().catch(async (error) => {
    throw (error instanceof TypeError ? down : stranger)(await connection.address());
  });
}

const part = encodeURIComponent;

/** @returns {Promise<{version: string, ready: boolean}>} */
export async function health() {
  const reply = await json("GET", "/health", { open: true, signal: AbortSignal.timeout(20_000) });
  if (typeof reply?.api !== "number") throw stranger(await connection.address());
  if (reply.api !== API) {
    const versions = { theirs: reply.api, ours: API };
    const advice =
      reply.api > API
        ? t("The server speaks API {theirs}, not {ours}. Update the extension.", versions)
        : t("The server speaks API {theirs}, not {ours}. Update the server.", versions);
    throw new ServerError("refused", advice);
  }
  return reply;
}

/** @returns {Promise<{offline: boolean, running: number, version: string}>} */
export const status = () => json("GET", "/status");

/**
 * Asks for a token, and waits until the user has approved at the server.
 * @param {(code: string) => void} show
 */
export async function pair(show) {
  const server = await connection.address();
  const browser = navigator.userAgent.includes("Firefox") ? "Firefox" : "Chromium";
  const name = `${connection.servedByServer ? "Cutline's page" : "The extension"} in ${browser}`;
  const { id, code } = await json("POST", "/pairings", { open: true, body: { name } });
  show(code);
  for (;;) {
    await pause(700);
    const { state, token } = await json("GET", `/pairings/${part(id)}`, { open: true }).catch((error) => {
      throw error.kind === "missing"
        ? new ServerError("unpaired", t("The request expired. Pair again."))
        : error;
    });
    if (token) return void (await connection.setToken(server, token));
    if (state !== "pending") throw new ServerError("unpaired", t("The request was denied at the server."));
  }
}

/** @param {Submission} submission @returns {Promise<string>} The new check's id. */
export async function submit({ fields, image }) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) {
    if (typeof value === "string" && (value || name === "caption")) body.set(name, value);
  }
  body.set("language", navigator.language);
  if (image) body.set("image", image, image instanceof File ? image.name : "picture");
  return (await json("POST", "/checks", { body })).id;
}

/**
 * Yields each new version of a report. It may end early, if the server closes the stream.
 * @param {string} id
 * @param {AbortSignal} signal
 * @returns {AsyncGenerator<Report>}
 */
export async function* follow(id, signal) {
  if (streams >= MOST_STREAMS) return yield await json("GET", `/checks/${part(id)}`, { signal });
  const stream = new AbortController();
  let watchdog = setTimeout(() => stream.abort(), SILENCE_MILLISECONDS);
  streams++;
  try {
    const either = AbortSignal.any([signal, stream.signal]);
    const { body } = await request("GET", `/checks/${part(id)}/events`, { signal: either });
    const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
    let unread = "";
    while (reader) {
      const { done, value } = await reader.read().catch(async () => {
        throw down(await connection.address());
      });
      if (done) return;
      clearTimeout(watchdog);
      watchdog = setTimeout(() => stream.abort(), SILENCE_MILLISECONDS);
      const events = (unread + value).split(/\r?\n\r?\n/);
      unread = events.pop() ?? "";
      // Each event holds the whole report, so only the newest matters and a new stream needs no history.
      const data = events.map(dataOf).findLast(Boolean);
      if (data) yield JSON.parse(data);
    }
  } finally {
    streams--;
    clearTimeout(watchdog);
    stream.abort();
  }
}

/** @param {string} event */
function dataOf(event) {
  const lines = event.split(/\r?\n/).filter((line) => line.startsWith("data:"));
  return lines.map((line) => line.slice("data:".length)).join("\n");
}

/** @param {string} id @returns {Promise<Report>} */
export const cancel = (id) => json("POST", `/checks/${part(id)}/cancel`);

/** @param {string} id @param {{caption?: string, posted?: string | null}} body @returns {Promise<string>} */
export const retry = async (id, body) => (await json("POST", `/checks/${part(id)}/retry`, { body })).id;

/** @param {string} id @param {string} note @param {string} previous @returns {Promise<Report>} */
export const setNote = (id, note, previous) =>
  json("PATCH", `/checks/${part(id)}`, { body: { note, previous_note: previous } });

/** @param {string} id @param {string} evidence @param {boolean} rejected @returns {Promise<Report>} */
export const reject = (id, evidence, rejected) =>
  json("PATCH", `/checks/${part(id)}/evidence/${part(evidence)}`, { body: { rejected } });

/** @param {string} id @param {string} url @returns {Promise<Report>} */
export const addAddress = (id, url) => json("POST", `/checks/${part(id)}/evidence`, { body: { url } });

/** Thumbnails may be inline, so a long list goes in halves. @param {string} id @param {string} source @param {Result[]} results */
export async function addResults(id, source, results) {
  const body = { source, results };
  if (new Blob([JSON.stringify(body)]).size <= MOST_JSON_BYTES || results.length < 2) {
    return void (await json("POST", `/checks/${part(id)}/results`, { body }));
  }
  await addResults(id, source, results.slice(0, results.length / 2));
  await addResults(id, source, results.slice(results.length / 2));
}

/** The claim's picture, or one evidence's. @param {string} id @param {string} [evidence] */
export async function picture(id, evidence) {
  const path = evidence ? `evidence/${part(evidence)}/thumbnail` : "picture";
  return (await request("GET", `/checks/${part(id)}/${path}`)).blob();
}

/** @returns {Promise<Format[]>} */
export const formats = () => json("GET", "/formats");

/** @param {string} id @param {string} format */
export const exportCase = async (id, format) =>
  (await request("GET", `/checks/${part(id)}/export?format=${part(format)}`)).blob();

/** @param {string} id @param {string} rating @returns {Promise<Report>} */
export const setRating = (id, rating) => json("PATCH", `/checks/${part(id)}`, { body: { rating } });

/** @returns {Promise<string[]>} Those that the user has given, the most used first. */
export const ratings = () => json("GET", "/ratings");

/** @returns {Promise<string>} */
export const organisation = async () => (await json("GET", "/organisation")).name;

/** @param {string} name */
export const setOrganisation = (name) => json("PATCH", "/organisation", { body: { name } });

/**
 * @param {string} words
 * @param {number} offset
 * @param {Record<string, string>} [filters] An empty one is not applied.
 * @returns {Promise<{checks: HistoryEntry[], total: number}>}
 */
export const history = (words, offset, filters = {}) =>
  json("GET", `/checks?${new URLSearchParams({ q: words, ...filters })}&limit=30&offset=${offset}`);

/** @param {string} id */
export const deleteCheck = (id) => request("DELETE", `/checks/${part(id)}`);

/** @returns {Promise<Plugin[]>} */
export const plugins = () => json("GET", "/plugins");

/** @param {string} name @param {object} body @returns {Promise<Plugin>} */
export const configure = (name, body) => json("PATCH", `/plugins/${part(name)}`, { body });

/** @param {string} name @returns {Promise<{choices: {label: string, settings: object}[], detail: string}>} */
export const suggestSettings = (name) => json("POST", `/plugins/${part(name)}/setup`);

/** @param {string} name @returns {Promise<{status: string, detail: string, seconds: number}>} */
export const testPlugin = (name) => json("POST", `/plugins/${part(name)}/test`);

/** @returns {Promise<Library>} */
export const library = () => json("GET", "/factchecks/status");

/** @param {boolean} [refresh] Whether to do so weekly. Left out, that stays as it is. @returns {Promise<Library>} */
export const updateLibrary = (refresh) => json("POST", "/factchecks/update", { body: { refresh } });
