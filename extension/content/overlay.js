// The badge on a picture and the panel beside it. Both are frames of the extension's origin: a page can
// search even a closed shadow root's text with `window.find`, but not these.

import { t } from "../lib/language.js";
import { boxOf, clip, viewport } from "./dom.js";
import { Follower } from "./follower.js";
import { Layer, place, SHADOW, styled } from "./layer.js";
import { boxesOfText, nodesSaying, panelPlace } from "./placement.js";

/** @import { Ask } from "./main.js" */
/** @import { Subject } from "./subject.js" */

const VERDICTS = [t("Supported"), t("Misleading"), t("Unverified")];
/** One size, that of the longest verdict, since a page can measure it. */
const BADGE = { width: 50 + 9 * Math.max(10, ...VERDICTS.map(({ length }) => length)), height: 32 };
const SILENT_MILLISECONDS = 20_000;
/** Each keeps two frames loaded. Beyond this many, the oldest that is out of sight goes. */
const MOST_OVERLAYS = 30;

/** @type {Map<string, Overlay>} */
const overlays = new Map();

export class Overlay {
  #key;
  #ask;
  #caption;
  #follower;
  #layer = new Layer();
  #badge;
  #panel;
  #height = 200;
  #open = false;
  /** The panel leaves with its picture, but only once that has been in sight, so that a check always shows. */
  #sighted = false;
  /** The user is pointing at the panel or typing in it, so it stays when a slideshow moves on. */
  #inUse = false;
  /** A frame that is given the focus while it loads loses it again. */
  #loaded = false;
  #silence;
  /** @type {{element: Element, nodes: Node[]} | undefined} */
  #words;

  /** @param {string} key */
  static find = (key) => overlays.get(key);

  /**
   * @param {string} key @param {Subject} subject @param {Element} element
   * @param {string} caption The words being checked. @param {Ask} ask
   */
  constructor(key, subject, element, caption, ask) {
    this.#key = key;
    this.#ask = ask;
    this.#caption = caption;
    this.#badge = this.#frame("badge.html", t("Cutline verdict"), 16);
    this.#panel = this.#frame("panel.html", t("Cutline report"), 14);
    this.#follower = new Follower(subject, element, BADGE, () => this.#layout());
    const others = [...overlays.values()];
    const replaced =
      others.find((other) => other.#follower.shares(this.#follower)) ??
      (others.length >= MOST_OVERLAYS ? others.find((other) => !other.#follower.sighting) : undefined);
    replaced?.obey("close");
    overlays.set(key, this);

    this.#silence = setTimeout(() => {
      this.#remove();
      void ask("window");
    }, SILENT_MILLISECONDS);
  }

  static hidePanels() {
    for (const overlay of overlays.values()) {
      overlay.#open = false;
      overlay.#layout();
    }
  }

  open() {
    Overlay.hidePanels();
    [this.#open, this.#sighted] = [true, false];
    this.#layout();
    this.#layer.raise();
    if (this.#loaded) this.#panel.focus({ preventScroll: true });
  }

  /** Does what the panel or the badge asks. @param {string} action @param {number} [height] */
  obey(action, height) {
    if (action === "close") {
      this.#remove();
      return void this.#ask("close").catch(() => {}); // The extension may have been reloaded since.
    }
    if (action === "resize" && height) {
      clearTimeout(this.#silence);
      this.#height = height;
      if (!this.#loaded && this.#open) this.#panel.focus({ preventScroll: true });
      this.#loaded = true;
    } else if (action === "hold" || action === "release") {
      this.#inUse = action === "hold";
    } else if (action === "toggle" && !this.#open) {
      this.open();
    } else if (action === "toggle" || action === "hide") {
      this.#open = false;
      this.#badge.focus({ preventScroll: true });
    }
    this.#layout();
  }

  /** @param {string} page @param {string} title @param {number} radius */
  #frame(page, title, radius) {
    const frame = styled(
      "iframe",
      `position: fixed; border: 0; border-radius: ${radius}px; color-scheme: light dark; background: Canvas; ${SHADOW}`,
    );
    Object.assign(frame, { title, src: chrome.runtime.getURL(`${page}#${this.#key}`) });
    this.#layer.surface.append(frame);
    return frame;
  }

  #layout() {
    const { sighting, element, subject } = this.#follower;
    this.#sighted ||= Boolean(sighting);
    const shown = this.#open && Boolean(sighting || !this.#sighted || this.#inUse);
    if (sighting || shown) this.#layer.settle();
    this.#badge.style.visibility = sighting ? "visible" : "hidden";
    this.#panel.style.visibility = shown ? "visible" : "hidden";
    if (sighting) place(this.#badge, sighting.spot);
    if (!shown || (!sighting && this.#sighted)) return;
    const screen = viewport();
    const picture = sighting?.seen ?? clip(boxOf(element, subject.partOf(element)), screen);
    place(
      this.#panel,
      panelPlace(picture, this.#wordsBy(element).flatMap(boxesOfText), screen, this.#height),
    );
  }

  /** @param {Element} element */
  #wordsBy(element) {
    if (this.#words?.element !== element || this.#words.nodes.some((node) => !node.isConnected)) {
      this.#words = { element, nodes: nodesSaying(element, this.#caption) };
    }
    return this.#words.nodes;
  }

  #remove() {
    clearTimeout(this.#silence);
    this.#follower.stop();
    this.#layer.remove();
    overlays.delete(this.#key);
  }
}
