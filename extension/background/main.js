// The background script's listeners. They are added at once, because an event is what wakes the script.

import { t } from "../lib/language.js";
import { answerApp } from "./app.js";
import { answerContent, verify } from "./capturing.js";
import { answerFrame, attachFrame } from "./relay.js";
import { addPage, answerAccess, checkSearchedIn, forgetSearches } from "./searching.js";
import { forgetSessions } from "./sessions.js";

const MENU = "verify-image";

async function addMenu() {
  await chrome.contextMenus.removeAll();
  // A picture under a layer, or in CSS, gets the page's menu and not the image's.
  const contexts = /** @type {const} */ (["image", "video", "page", "frame", "link", "selection"]);
  chrome.contextMenus.create({ id: MENU, title: t("Verify image"), contexts: [...contexts] });
}

chrome.runtime.onInstalled.addListener(({ reason }) => {
  void addMenu();
  if (reason === "install") void chrome.runtime.openOptionsPage();
});

chrome.runtime.onStartup.addListener(() => {
  void addMenu();
  void forgetSessions(() => true);
  void forgetSearches();
});

chrome.tabs.onRemoved.addListener((tab) => {
  void forgetSessions((session) => session.tab === tab);
  void forgetSearches(tab);
});

chrome.contextMenus.onClicked.addListener((info, tab) => {
  const { srcUrl, linkUrl, frameUrl, frameId, selectionText } = info;
  const { targetElementId } = /** @type {{targetElementId?: number}} */ (info);
  if (tab)
    void verify(tab, { how: "menu", srcUrl, linkUrl, frameUrl, frameId, selectionText, targetElementId });
});

chrome.commands.onCommand.addListener((command, tab) => {
  if (tab) void verify(tab, { how: command === "pick-region" ? "pick" : "pointer" });
});

/** Which of our own pages sent a message, if any did. @param {chrome.runtime.MessageSender} [sender] */
function pageOf(sender) {
  const root = chrome.runtime.getURL("");
  return sender?.url?.startsWith(root) ? new URL(sender.url).pathname : undefined;
}

/** @param {{type: string, tab: number, check: string}} message */
async function answerPopup({ type, tab, check }) {
  if (type === "searched") return checkSearchedIn(tab);
  return type === "add" ? addPage(check, tab) : verify(await chrome.tabs.get(tab), { how: "pick" });
}

/** @param {any} message @param {chrome.runtime.MessageSender} sender */
async function answer(message, sender) {
  const page = pageOf(sender);
  if (page === "/popup.html") return answerPopup(message);
  if (page === "/access.html") return answerAccess(message, sender);
  if (message.type === "app") return answerApp(message, sender);
  return page ? answerFrame(message, sender, page) : answerContent(message, sender);
}

chrome.runtime.onMessage.addListener((message, sender, respond) => {
  answer(message, sender).then(
    (value) => respond({ value }),
    (error) => respond({ error: error.message }),
  );
  return true;
});

chrome.runtime.onConnect.addListener((port) => {
  if (pageOf(port.sender)) void attachFrame(port);
  else port.disconnect();
});
