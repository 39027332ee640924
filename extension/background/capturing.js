// From the user's gesture to a claim: the content script reads what it can, and asks here for the rest.

import { fetchPicture, fromDataUrl, toDataUrl } from "../lib/bytes.js";
import { t } from "../lib/language.js";
import { closeSession, openSession, saveSession, sessionFor } from "./sessions.js";

/** @import { Box, Hint } from "../lib/types.js" */
/** @import { Session } from "./sessions.js" */

/** @param {chrome.tabs.Tab} tab @param {Hint} hint */
export async function verify(tab, hint) {
  const session = await openSession(tab.id ?? chrome.tabs.TAB_ID_NONE);
  try {
    await tell(session.tab, 0, { type: "begin", key: session.key, hint });
  } catch {
    await verifyWithoutPage(session, tab, hint);
  }
}

/**
 * Loads the content script into a frame, and sends it a message.
 * @param {number} tabId @param {number} frameId @param {object} message
 */
async function tell(tabId, frameId, message) {
  await chrome.scripting.executeScript({
    target: { tabId, frameIds: [frameId] },
    injectImmediately: true,
    func: async () => void (await import(chrome.runtime.getURL("content/main.js"))),
  });
  return chrome.tabs.sendMessage(tabId, message, { frameId });
}

/**
 * For pages that take no content script, such as the browser's own and its PDF viewer.
 * @param {Session} session @param {chrome.tabs.Tab} tab @param {Hint} hint
 */
async function verifyWithoutPage(session, tab, { srcUrl = "", selectionText = "" }) {
  const file = await download(srcUrl, tab);
  const image = file ?? (await photograph(tab).catch(() => undefined));
  if (image) {
    const fields = {
      caption: selectionText,
      caption_from: selectionText && "selection",
      capture: file ? "file" : "screenshot",
      page_url: webAddress(tab.url),
      image_url: webAddress(srcUrl),
    };
    session.submission = { fields, image };
  } else {
    session.failure = t(
      "The browser does not let extensions read this page. Save the picture, and drop it on Cutline's own page.",
    );
  }
  await openWindow({ ...session, claimed: true });
}

/** @param {string} [url] */
const webAddress = (url = "") => (/^https?:/.test(url) ? url : undefined);

/** Shows the panel in a window, where the page cannot hold it. @param {Session} session */
async function openWindow(session) {
  const window = await chrome.windows.create({ url: "about:blank", type: "popup", width: 480, height: 780 });
  const tab = window?.tabs?.[0].id;
  if (tab === undefined) return;
  await saveSession({ ...session, tab });
  await chrome.tabs.update(tab, { url: chrome.runtime.getURL(`panel.html#${session.key}`) });
}

/**
 * Fetches with the user's cookies where we have leave for the site, and without where it allows anyone.
 * @param {string} address @param {chrome.tabs.Tab} tab
 */
async function download(address, tab) {
  const url = URL.parse(address);
  if (!url || !["http:", "https:", "data:"].includes(url.protocol)) return undefined;
  // Our leave for this computer is for the server. A page elsewhere does not get to borrow it.
  if (url.hostname === "127.0.0.1" && URL.parse(tab.url ?? "")?.hostname !== url.hostname) return undefined;
  return (await fetchPicture(url.href, "include")) ?? fetchPicture(url.href, "omit");
}

/**
 * A screenshot of the tab, or of a part given in fractions of its width and height.
 * @param {chrome.tabs.Tab} tab @param {Box} [part]
 */
async function photograph(tab, part = { x: 0, y: 0, width: 1, height: 1 }) {
  if (!(await chrome.tabs.get(tab.id ?? chrome.tabs.TAB_ID_NONE)).active) {
    throw new Error(t("The tab was left before its picture was read. Verify it again."));
  }
  const whole = await createImageBitmap(
    fromDataUrl(await chrome.tabs.captureVisibleTab(tab.windowId, { format: "png" })),
  );
  const width = Math.max(1, Math.round(part.width * whole.width));
  const height = Math.max(1, Math.round(part.height * whole.height));
  const canvas = new OffscreenCanvas(width, height);
  canvas
    .getContext("2d")
    ?.drawImage(whole, -Math.round(part.x * whole.width), -Math.round(part.y * whole.height));
  whole.close();
  return canvas.convertToBlob();
}

/** @param {any} message @param {chrome.runtime.MessageSender} sender */
export async function answerContent(message, sender) {
  const session = await sessionFor(message.key, sender);
  const tab = /** @type {chrome.tabs.Tab} */ (sender.tab);
  if (message.type === "close") return closeSession(session.key);
  if (message.type === "window") return openWindow(session);
  if (session.claimed) throw new Error("This picture has been handed in already.");
  switch (message.type) {
    case "download": {
      const file = await download(message.url, tab);
      return file && toDataUrl(file);
    }
    case "photograph":
      return toDataUrl(await photograph(tab, message.part));
    case "read-frame": {
      const request = { type: "read", key: session.key, hint: message.hint };
      return tell(session.tab, message.hint.frameId, request).catch(() => undefined);
    }
    case "claim": {
      const submission = { fields: message.fields, image: fromDataUrl(message.picture) };
      return void (await saveSession({ ...session, claimed: true, submission }));
    }
    default:
      throw new Error(`Unknown request: ${message.type}`);
  }
}
