// The panel and the badge reach the server through here: in Firefox a frame on a public page may not call
// this computer itself, and this way the token never enters a page's tab.

import { ACTIONS, Check } from "../lib/check.js";
import { address } from "../lib/connection.js";
import * as store from "../lib/store.js";
import { moveSearches, onSearch, startSearch } from "./searching.js";
import { saveSession, sessionFor } from "./sessions.js";

/** @import { Session } from "./sessions.js" */

/** @type {Map<string, {check: Check, ports: Set<chrome.runtime.Port>}>} */
const watched = new Map();

// The browser stops this script after 30 seconds without an extension call, even with a stream open.
setInterval(() => {
  const waiting = [...watched.values()].some(
    ({ check }) => (check.state.report?.state ?? "running") === "running",
  );
  if (waiting) void chrome.runtime.getPlatformInfo();
}, 10_000);

onSearch((search) => {
  for (const { check } of watched.values()) check.searched(search);
});

/** @param {Session} session */
function watch(session) {
  let entry = watched.get(session.key);
  if (entry) return entry;
  /** @type {Set<chrome.runtime.Port>} */
  const ports = new Set();
  const check = new Check(session, (state) => {
    if (state.id !== session.id) {
      if (session.id && state.id) moveSearches(session.id, state.id);
      session = { ...session, id: state.id, submission: undefined };
      void saveSession(session);
    }
    for (const port of ports) port.postMessage(state);
  });
  entry = { check, ports };
  watched.set(session.key, entry);
  void check.resume();
  return entry;
}

/** Sends a frame each new state of its check. @param {chrome.runtime.Port} port Named by the session's key. */
export async function attachFrame(port) {
  let connected = true;
  port.onDisconnect.addListener(() => {
    void chrome.runtime.lastError; // Set when the page went into the back-forward cache, which is no fault.
    connected = false;
    const entry = watched.get(port.name);
    if (entry?.ports.delete(port) && entry.ports.size === 0) {
      entry.check.stop();
      watched.delete(port.name);
    }
  });
  try {
    const session = await sessionFor(port.name, port.sender);
    if (session.failure) throw new Error(session.failure);
    if (!connected) return;
    const { check, ports } = watch(session);
    ports.add(port);
    port.postMessage(check.state);
  } catch (error) {
    if (connected)
      port.postMessage({ problem: { kind: "missing", message: /** @type {Error} */ (error).message } });
  }
}

/** @param {any} message @param {chrome.runtime.MessageSender} sender @param {string} page */
export async function answerFrame(
  { key, type, action, parameters, height, blurred, engine, agreed },
  sender,
  page,
) {
  const session = await sessionFor(key, sender);
  if (type === "overlay") {
    return chrome.tabs.sendMessage(session.tab, { type, key, action, height }, { frameId: 0 });
  }
  if (page !== "/panel.html") throw new Error("Only the panel may act on a check.");
  if (type === "blur")
    return blurred === undefined ? Boolean(await store.read("blurred")) : store.write("blurred", blurred);
  if (type === "options") return chrome.runtime.openOptionsPage();
  if (type === "search" && session.id && sender.tab)
    return startSearch(session.id, engine, sender.tab, { agreed });
  if (type === "history") {
    return void (await chrome.tabs.create({ url: `${await address()}/app/app.html#${session.id ?? ""}` }));
  }
  const name = ACTIONS.find((known) => known === action);
  if (!name) throw new Error(`Unknown action: ${action}`);
  // A page can draw a decoy over its frames, so a click in one is no consent.
  if (name === "acceptOffer" && sender.frameId !== 0)
    throw new Error("Consent is given on the options page.");
  const { check } = watch(session);
  return Reflect.apply(check[name], check, parameters);
}
