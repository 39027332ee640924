// The content script. It is loaded on the user's gesture, listens to nothing that a page can send, and is
// never told the token or the report.

import { t } from "../lib/language.js";
import { readClaim } from "./caption.js";
import { capture } from "./capture.js";
import { boxOf, clip, frameDocument, viewport } from "./dom.js";
import { concealed, notify } from "./layer.js";
import { clickedFrame, locate } from "./locate.js";
import { Overlay } from "./overlay.js";
import { pick } from "./picker.js";
import { settleWords } from "./question.js";
import { Subject } from "./subject.js";
import { selectedText } from "./text.js";

/** @import { Box, Fields, Hint } from "../lib/types.js" */
/** @typedef {(type: string, details?: object) => Promise<any>} Ask */
/** @typedef {{fields: Fields, picture?: string}} Reading */
/** @typedef {{element: Element, part?: Box}} Anchor `part` is measured from the element's corner. */

chrome.runtime.onMessage.addListener((message, _sender, respond) => {
  if (message.type === "read") {
    readForParent(asker(message.key), message.hint).then(respond, () => respond(undefined));
    return true;
  }
  if (message.type === "begin") void begin(message.key, message.hint);
  if (message.type === "overlay") Overlay.find(message.key)?.obey(message.action, message.height);
  respond(undefined);
  return false;
});

/** @param {string} key @returns {Ask} */
function asker(key) {
  return async (type, details = {}) => {
    const { value, error } = await chrome.runtime.sendMessage({ key, type, ...details });
    if (error) throw new Error(error);
    return value;
  };
}

/** @param {string} key @param {Hint} hint */
async function begin(key, hint) {
  const ask = asker(key);
  try {
    const chosen = await choose(ask, hint);
    if (!chosen) return void (await ask("close"));
    const { anchor, subject } = chosen;
    if (!chosen.picture) chosen.fields.capture = "screenshot";
    const picture = chosen.picture ?? (await photograph(ask, anchor, subject));
    const fields = await settleWords(chosen.fields);
    if (!fields) return void (await ask("close"));
    if (chosen.fields.choices && fields.caption) subject.pickedAs(fields);
    await ask("claim", { fields, picture });
    // A sandboxed page, which has no origin, would not let our frames run.
    if (origin === "null" && location.protocol !== "file:") await ask("window");
    else new Overlay(key, subject, anchor.element, fields.caption, ask).open();
  } catch (error) {
    const reason = /** @type {Error} */ (error).message;
    notify(t("Cutline could not read this picture. {reason}", { reason }), 10_000);
  }
}

/**
 * Works out which picture is meant, asking the user where the browser does not say.
 * @param {Ask} ask @param {Hint} hint
 * @returns {Promise<Reading & {anchor: Anchor, subject: Subject} | undefined>}
 */
async function choose(ask, hint) {
  const frame = hint.frameId ? clickedFrame(hint.frameUrl) : undefined;
  const selection = selectedText((frame && frameDocument(frame)) ?? document) || hint.selectionText || "";
  let prompt = t("Click a picture, or drag around a region.");
  /** @type {Fields | undefined} */
  let framed;
  if (hint.frameId && !(frame && frameDocument(frame))) {
    const reading = (await ask("read-frame", { hint })) ?? (await readUnseen(ask, hint, frame, selection));
    if (frame && (reading.picture || reading.part)) {
      return { ...reading, ...fixed({ element: frame, part: reading.part }) };
    }
    if (reading.picture) return { ...reading, ...fixed({ element: document.documentElement }) };
    framed = reading.fields;
    prompt = t("This picture is in another site's frame. Drag around it.");
  } else {
    const element = locate(hint, (frame && frameDocument(frame)) ?? document);
    if (element) return { ...fixed({ element }), ...(await read(ask, element, selection)) };
  }
  Overlay.hidePanels();
  const anchor = await pick(prompt);
  if (!anchor) return undefined;
  if (!anchor.part) return { ...fixed(anchor), ...(await read(ask, anchor.element, selection)) };
  return { fields: framed ?? readClaim(anchor.element, selection), ...fixed(anchor) };
}

/** Notes what a place shows now: by the time its file is read, a feed may have reused it. @param {Anchor} anchor */
const fixed = (anchor) => ({ anchor, subject: new Subject(anchor) });

/** @param {Ask} ask @param {Element} element @param {string} selection @returns {Promise<Reading>} */
async function read(ask, element, selection) {
  const fields = readClaim(element, selection);
  let dismiss = () => {};
  const slow = setTimeout(() => (dismiss = notify(t("Cutline is reading the picture…"))), 600);
  try {
    const { picture, how, url } = await capture(element, (address) => ask("download", { url: address }));
    return { picture, fields: { ...fields, capture: how, image_url: shareable(url) } };
  } finally {
    clearTimeout(slow);
    dismiss();
  }
}

/** @param {string} [url] */
const shareable = (url = "") => (/^https?:/.test(url) && url.length <= 8192 ? url : undefined);

/** Runs inside another site's frame, where the user has given leave. @param {Ask} ask @param {Hint} hint */
async function readForParent(ask, hint) {
  const element = locate(hint, document);
  if (!element) return undefined;
  const reading = await read(ask, element, selectedText(document));
  return { ...reading, part: parent === top ? clip(boxOf(element), viewport()) : undefined };
}

/**
 * All that can be had of a picture in a frame that we may not enter.
 * @param {Ask} ask @param {Hint} hint @param {Element | undefined} frame @param {string} selection
 * @returns {Promise<Reading>}
 */
async function readUnseen(ask, { srcUrl }, frame, selection) {
  const fields = {
    ...readClaim(frame ?? document.body, selection),
    capture: "file",
    image_url: shareable(srcUrl),
  };
  return { fields, picture: srcUrl && (await ask("download", { url: srcUrl })) };
}

/** @param {Ask} ask @param {Anchor} anchor @param {Subject} subject @returns {Promise<string>} */
function photograph(ask, { element, part }, subject) {
  const whole = boxOf(element);
  const seen = clip(whole, viewport());
  if (!part && seen.width * seen.height < whole.width * whole.height - 1) {
    element.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  }
  return concealed(() => {
    const { x, y, width, height } = clip(boxOf(element, part), viewport());
    if (width < 8 || height < 8 || !subject.isPicture(element))
      throw new Error(t("It is not on the screen."));
    const [across, down] = [innerWidth, innerHeight];
    return ask("photograph", {
      part: { x: x / across, y: y / down, width: width / across, height: height / down },
    });
  });
}
