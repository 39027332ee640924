// The background script's side of `content/bridge.js`.

import { address, token } from "../lib/connection.js";
import { t } from "../lib/language.js";
import { moveSearches, onSearch, startSearch } from "./searching.js";

/** @param {string} [url] */
async function isAppPage(url = "") {
  const server = await address();
  return url.startsWith(`${server}/app/app.html`) && Boolean(await token(server));
}

onSearch(async (search) => {
  for (const { id, url } of await chrome.tabs.query({ url: "http://127.0.0.1/app/app.html*" })) {
    // A page that was open before the extension was installed does not listen.
    if (id && (await isAppPage(url))) chrome.tabs.sendMessage(id, { type: "search", search }).catch(() => {});
  }
});

/** @param {any} message @param {chrome.runtime.MessageSender} sender */
export async function answerApp({ action, check, engine, to }, { url, tab }) {
  if (!tab || !(await isAppPage(url))) throw new Error(t("The extension is not paired with this server."));
  if (action === "search") await startSearch(check, engine, tab, { agreed: true });
  if (action === "move") moveSearches(check, to);
}
