// A reverse search in a tab of the user's own browser, from the click to results in the check.

import { t } from "../lib/language.js";
import { toDataUrl } from "../lib/bytes.js";
import { accessTo, engineAt, engineNamed } from "../lib/engines.js";
import * as server from "../lib/server.js";
import * as store from "../lib/store.js";

/** @import { Engine } from "../lib/engines.js" */
/** @import { Result, Search, Sight } from "../lib/types.js" */

const LOOK_MILLISECONDS = 700;
const SILENT_MILLISECONDS = 15_000;
/** How long a page of results may stay empty. After that the tab is the user's, and is read no more. */
const EMPTY_MILLISECONDS = 20_000;
const PATIENT_MILLISECONDS = 5 * 60_000;
const MOST_RESULTS = 100;
/** A link without a thumbnail costs the server a page and its pictures. */
const MOST_BARE = 20;

/** @type {Set<(search: Search) => unknown>} */
const listeners = new Set();
/** @type {Set<Search>} */
const underWay = new Set();
/** A new tab's page may load before its check has been stored. @type {Promise<unknown> | undefined} */
let opening;

/** @param {(search: Search) => unknown} listener Told of each step of every search. */
export const onSearch = (listener) => void listeners.add(listener);

/** @param {Search} search @param {Partial<Search>} changes */
function report(search, changes) {
  if (changes.stage === search.stage) return;
  Object.assign(search, changes);
  for (const listener of listeners) listener({ ...search });
}

/** A check that is run again gets a new id, and what is still to come belongs there. @param {string} from @param {string} to */
export function moveSearches(from, to) {
  for (const search of underWay) if (search.check === from) search.check = to;
  void store.readAll("search:").then((tabs) => {
    const moved = tabs.filter(({ check }) => check === from);
    return Promise.all(moved.map(({ tab }) => store.write(`search:${tab}`, { tab, check: to })));
  });
}

/** The check that a tab was opened for, if any. @param {number} tab @returns {Promise<string | undefined>} */
export const checkSearchedIn = async (tab) => (await store.read(`search:${tab}`))?.check;

/** @param {number} [tab] Without one, all are forgotten. */
export async function forgetSearches(tab) {
  const tabs = tab === undefined ? (await store.readAll("search:")).map((search) => search.tab) : [tab];
  await Promise.all(tabs.map((id) => store.remove(`search:${id}`)));
}

/**
 * Opens the engine beside the user's tab and leaves the search running, or opens the page that asks first.
 * Throws if it cannot begin.
 * @param {string} check @param {unknown} id The engine's. @param {chrome.tabs.Tab} beside
 * @param {{agreed: boolean}} click Whether no web page can have disguised the button.
 */
export async function startSearch(check, id, beside, { agreed }) {
  const engine = engineNamed(id);
  const picture = await pictureToSend(check);
  const allowed = agreed && (await chrome.permissions.contains(accessTo(engine)));
  const url = allowed ? engine.start : chrome.runtime.getURL(`access.html#${engine.id}`);
  const hasTabs = (await chrome.windows.get(beside.windowId)).type === "normal";
  const place = hasTabs ? { windowId: beside.windowId, index: beside.index + 1, openerTabId: beside.id } : {};
  const opened = chrome.tabs.create({ url, ...place }).then(async ({ id: tab = chrome.tabs.TAB_ID_NONE }) => {
    await store.write(`search:${tab}`, { tab, check });
    return tab;
  });
  opening = opened.catch(() => {});
  const tab = await opened;
  if (allowed) begin(check, engine, tab, picture);
}

/**
 * Gives the page that asks its picture, or begins the search that the user has agreed to there.
 * @param {{type: string, engine?: string}} message @param {chrome.runtime.MessageSender} sender
 */
export async function answerAccess({ type, engine: id }, sender) {
  const tab = sender.tab?.id ?? chrome.tabs.TAB_ID_NONE;
  await opening;
  const check = await checkSearchedIn(tab);
  if (!check) throw new Error(t("Nothing was sent."));
  const picture = await pictureToSend(check);
  if (type === "picture") return picture;
  const engine = engineNamed(id);
  await chrome.tabs.update(tab, { url: engine.start });
  return begin(check, engine, tab, picture);
}

/** @param {string} check */
async function pictureToSend(check) {
  await refuseOffline();
  return toDataUrl(await server.picture(check));
}

/** @param {string} check @param {Engine} engine @param {number} tab @param {string} picture */
function begin(check, engine, tab, picture) {
  /** @type {Search} */
  const search = { check, source: engine.name };
  underWay.add(search);
  void run(search, engine, tab, picture)
    .catch((error) => report(search, { stage: "failed", reason: error.message }))
    .finally(() => underWay.delete(search));
}

/** Adds the outward links of a page that the user chose. Returns how many. @param {string} check @param {number} tab */
export async function addPage(check, tab) {
  await refuseOffline();
  const { url = "" } = await chrome.tabs.get(tab);
  const engine = engineAt(url);
  const site = URL.parse(url)?.hostname.replace(/^www\./, "") ?? "";
  /** @type {Result[]} */
  const read = await inTab(tab, "readPage", engine?.own ?? [site]).catch(() => {
    throw new Error(t("The browser does not let extensions read this page."));
  });
  if (!read.length) throw new Error(t("This page has no links to other sites."));
  // An engine repeats a page's title. Any other site may put words of its own on a link to a publisher.
  const results = engine ? read : read.map((result) => ({ ...result, title: "" }));
  return handIn({ check, source: engine?.name ?? (site || t("A saved page")) }, results);
}

async function refuseOffline() {
  if ((await server.status()).offline)
    throw new Error(t("Cutline is in offline mode, so it searches nothing."));
}

/** @param {Search} search @param {Result[]} results Those with a thumbnail come first. */
async function handIn(search, results) {
  const pictured = results.filter(({ thumbnail_url: thumbnail }) => thumbnail).length;
  const taken = results.slice(0, Math.min(MOST_RESULTS, pictured + MOST_BARE));
  await server.addResults(search.check, search.source, taken);
  report(search, { stage: "added", count: taken.length });
  return taken.length;
}

/** Calls a function of the content script. @param {number} tabId @param {string} name @param {unknown[]} parameters */
async function inTab(tabId, name, ...parameters) {
  const [{ result }] = await chrome.scripting.executeScript({
    target: { tabId },
    injectImmediately: true,
    func: async (/** @type {string} */ step, /** @type {unknown[]} */ given) =>
      (await import(chrome.runtime.getURL("content/engine.js")))[step](...given),
    args: [name, parameters],
  });
  return result;
}

/** @param {Search} search @param {Engine} engine @param {number} tab @param {string} picture */
async function run(search, engine, tab, picture) {
  const deadline = Date.now() + PATIENT_MILLISECONDS;

  /**
   * Looks at the tab until `done` says so. Each look also keeps the browser from stopping this script.
   * @param {"prepare" | "look"} step @param {Search["stage"]} stage @param {(sight: Sight) => boolean} done
   */
  async function watch(step, stage, done) {
    let moved = Date.now();
    while (Date.now() < deadline) {
      const { url, status } = await chrome.tabs.get(tab).catch(() => {
        throw new Error(t("Its tab was closed before any results were read."));
      });
      // Elsewhere, as on a page that asks for consent, nothing is run. A page that is leaving never answers.
      /** @type {Sight} */
      const sight =
        engineAt(url) === engine
          ? ((await Promise.race([inTab(tab, step, engine).catch(() => {}), server.pause(5000)])) ?? {})
          : { blocked: status === "complete" && url !== "about:blank" };
      if (done(sight)) return sight;
      if (sight.blocked) moved = Date.now();
      report(search, {
        stage: sight.blocked ? "blocked" : Date.now() - moved > SILENT_MILLISECONDS ? "slow" : stage,
      });
      await server.pause(LOOK_MILLISECONDS);
    }
    throw new Error(t("No results came within five minutes."));
  }

  /** @type {Sight} */
  let sent = {};
  while (!sent.ready) {
    // Twice in a row, since a consent dialog may come a moment after the page.
    let ready = 0;
    await watch("prepare", "uploading", (sight) => (ready = sight.ready ? ready + 1 : 0) === 2);
    // A page that leaves as it takes the file gives no answer. The picture is never sent twice.
    const answer = await Promise.race([
      inTab(tab, "upload", engine, picture).catch(() => {}),
      server.pause(25_000),
    ]);
    sent = answer ?? { ready: true };
  }
  if (sent.next === "") throw new Error(t("It did not take the picture."));
  if (sent.next) await chrome.tabs.update(tab, { url: sent.next });

  const uploadPages = [sent.address, engine.start].map((address) => URL.parse(address ?? "")?.pathname);
  let [steady, count, waited] = [0, 0, 0];
  const { results = [] } = await watch("look", "reading", ({ address, results: shown = [] }) => {
    const arrived = address && !uploadPages.includes(new URL(address).pathname);
    const pictured = arrived ? shown.filter(({ thumbnail_url: thumbnail }) => thumbnail).length : 0;
    // Results come in bursts, so they are read once they have stopped growing.
    [steady, count] = [pictured === count ? steady + 1 : 0, pictured];
    waited = arrived ? waited + LOOK_MILLISECONDS : 0;
    return (count > 0 && steady >= 2) || waited > EMPTY_MILLISECONDS;
  });
  if (!count) throw new Error(t("Its page shows no results that Cutline can read."));
  await handIn(search, results);
  await inTab(
    tab,
    "tell",
    t("Cutline is comparing these results. Go back to your check for the verdict."),
  ).catch(() => {});
}
