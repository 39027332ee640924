// Our place on the page: a closed shadow root in the top layer. Styles are set through the CSS object model,
// which a content security policy leaves alone.

import { direction, language } from "../lib/language.js";

/** @import { Box } from "../lib/types.js" */

export const FONT = `font: 500 14px/1.4 system-ui, sans-serif; direction: ${direction};`;
export const SHADOW = "box-shadow: 0 0 0 1px rgb(128 136 150 / 35%), 0 10px 32px rgb(10 16 28 / 28%);";
export const NOTICE = `${FONT} ${SHADOW} position: fixed; top: 16px; left: 50%; translate: -50%; width: max-content;
  max-width: 86vw; padding: 10px 16px; border-radius: 10px; background: #17202e; color: #fff; pointer-events: none;`;

/** @type {Set<Layer>} */
const layers = new Set();

/** @template {keyof HTMLElementTagNameMap} K @param {K} tag @param {string} style */
export function styled(tag, style) {
  // Named in full, so that it is HTML in an XML document too.
  const element = /** @type {HTMLElementTagNameMap[K]} */ (
    document.createElementNS("http://www.w3.org/1999/xhtml", tag)
  );
  element.style.cssText = style;
  return element;
}

/** @param {HTMLElement} element @param {Box} box */
export function place(element, { x, y, width, height }) {
  Object.assign(element.style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` });
}

/** The modal dialog on top, such as a lightbox. Everything outside it is inert. */
export const openDialog = () => [...document.querySelectorAll("dialog:modal")].at(-1);

export class Layer {
  host = styled("div", "all: initial !important; display: contents !important;");
  surface = styled("div", "all: initial; position: fixed; top: 0; left: 0; width: 0; height: 0;");

  constructor() {
    this.surface.popover = "manual";
    this.host.attachShadow({ mode: "closed" }).append(this.surface);
    this.surface.lang = language;
    this.settle();
    layers.add(this);
  }

  /** Moves to where it can be seen and used, if a dialog has opened or closed or the page has dropped it. */
  settle() {
    const home = openDialog() ?? document.documentElement;
    if (this.host.parentNode !== home) home.append(this.host);
    if (!this.surface.matches(":popover-open")) this.surface.showPopover();
  }

  raise() {
    if (!this.host.isConnected) return;
    this.surface.togglePopover(false);
    this.surface.showPopover();
  }

  remove() {
    this.host.remove();
    layers.delete(this);
  }
}

/** @param {Element} element */
export const isOurs = (element) =>
  [...layers].some(({ host, surface }) => element === host || surface.contains(element));

/**
 * Does some work, such as a screenshot, with nothing of ours on the screen.
 * @template T @param {() => Promise<T>} work @returns {Promise<T>}
 */
export async function concealed(work) {
  for (const { surface } of layers) surface.style.opacity = "0";
  try {
    for (let frames = 0; frames < 3; frames++) await new Promise((resolve) => requestAnimationFrame(resolve));
    return await work();
  } finally {
    for (const { surface } of layers) surface.style.opacity = "1";
  }
}

/** Shows one line, and returns what takes it away. @param {string} text @param {number} [milliseconds] */
export function notify(text, milliseconds) {
  const layer = new Layer();
  const notice = styled("div", NOTICE);
  notice.role = "alert";
  notice.textContent = text;
  layer.surface.append(notice);
  if (milliseconds) setTimeout(() => layer.remove(), milliseconds);
  return () => layer.remove();
}
