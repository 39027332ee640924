// Takes a part of a page apart into what a reader sees: lines of text, time stamps and portraits.

import { isMessageTime } from "./chats.js";
import { STAMPS, stampOf } from "./dating.js";
import { shadowOf, styleOf } from "./dom.js";
import { childrenOf, emojiOf, NEVER, tidy } from "./text.js";

/**
 * A run of text, with the link, control or stamp that holds it.
 * @typedef {{text: string, element: Element, link?: Element, control?: Element, stamp?: Element}} Piece
 */
/**
 * Whatever is found has an `order`, which counts along the page.
 * @typedef {{order: number, element: Element, pieces: Piece[]}} Line
 * @typedef {{order: number, element: Element, day?: string}} Dated
 * @typedef {{order: number, element: Element}} Portrait
 * @typedef {{lines: Line[], stamps: Dated[], portraits: Portrait[], pictures: Portrait[]}} Layout
 */

export const CONTROLS = "button, [role=button], summary, tp-yt-paper-button";
const NO_CONTENT = "input, [contenteditable=true], [role=menu], [role=tooltip], [role=textbox], [popover]";
const PORTRAIT_SIDES = { least: 20, most: 72 };
const LONGEST_LABEL = 40;

/** Whether an element is a picture, and no portrait or icon. @param {Element} element */
const isLargePicture = (element) => element.matches("img, video") && element.clientWidth > 100;

/** @param {Piece[]} pieces */
export const textOfPieces = (pieces) => tidy(pieces.map(({ text }) => text).join(""));

/** The stamp or portrait that comes first. @param {Layout} layout @returns {Portrait | undefined} */
export const firstMark = ({ stamps, portraits }) =>
  [...stamps.slice(0, 1), ...portraits.slice(0, 1)].sort((a, b) => a.order - b.order)[0];

/** Words, counting two characters as one in scripts that leave no spaces. @param {string} text */
export const countWords = (text) =>
  text.match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]{1,2}|\p{sc=Thai}{1,5}|\p{L}[\p{L}\p{M}\d'’_.-]*/gu)
    ?.length ?? 0;

/** @param {Element} element */
function isPortrait(element) {
  if (!element.matches("img, svg:has(image)") || emojiOf(element)) return false;
  const { width, height } = element.getBoundingClientRect();
  return width >= PORTRAIT_SIDES.least && width <= PORTRAIT_SIDES.most && Math.abs(width - height) < 3;
}

/** Whether an element is drawn for screen readers alone. @param {Element} element @param {CSSStyleDeclaration} style */
const isSpoken = (element, style) =>
  style.position === "absolute" && element.clientWidth <= 1 && style.overflow !== "visible";

/** Whether a date is part of a sentence, and so no stamp. @param {Element} element */
const isInSentence = (element) =>
  styleOf(element).display === "inline" &&
  [element.previousSibling, element.nextSibling].every((node) => node?.nodeType === Node.TEXT_NODE) &&
  countWords(`${element.previousSibling?.nodeValue} ${element.nextSibling?.nodeValue}`) > 4;

/** @param {Element} element */
function stampAt(element) {
  if (element.matches(STAMPS)) return isInSentence(element) ? undefined : stampOf(element);
  const { children } = shadowOf(element) ?? element;
  const innermost =
    element.matches("a") || ![...children].some((child) => child.textContent?.trim() || shadowOf(child));
  if (!innermost || element.querySelector(STAMPS) || element.matches("img")) return undefined;
  const beside = [...(element.parentNode?.childNodes ?? [])].filter(
    (node) => node.nodeType === Node.TEXT_NODE,
  );
  const inProse =
    styleOf(element).display === "inline" && countWords(beside.map((node) => node.nodeValue).join(" ")) > 3;
  if (isMessageTime(element)) return {};
  return inProse ? undefined : stampOf(element);
}

/** @param {Element} root @param {string} [not] A selector for what to leave out. @returns {Layout} */
export function layoutOf(root, not) {
  /** @type {Layout} */
  const layout = { lines: [], stamps: [], portraits: [], pictures: [] };
  let order = 0;
  /** @type {Line | undefined} */
  let line;

  /** @param {string} text @param {Element} block @param {Omit<Piece, "text">} around */
  function add(text, block, around) {
    if (!line && text.trim()) layout.lines.push((line = { order: order++, element: block, pieces: [] }));
    line?.pieces.push({ ...around, text });
  }

  /** @param {Element} element @param {Element} block @param {Omit<Piece, "text">} outer */
  function visit(element, block, outer) {
    const style = styleOf(element);
    if (style.display === "none" || style.visibility === "hidden" || isSpoken(element, style)) return;
    if (not && element.matches(not)) return;
    if (isPortrait(element)) layout.portraits.push({ order: order++, element });
    if (isLargePicture(element)) {
      layout.pictures.push({ order: order++, element });
      line = undefined;
    }
    if (element.matches(`${NEVER}, ${NO_CONTENT}`)) return;
    if (element.matches("br, img")) return add(emojiOf(element) || " ", block, outer);
    const around = { ...outer, element };
    const stamp = !outer.stamp && element !== root && stampAt(element);
    if (stamp) layout.stamps.push({ order: order++, element: (around.stamp = element), ...stamp });
    if (element.matches("a[href]") && element !== root) around.link = element;
    // A whole post, or its text, may be made a button to open it.
    if (element.matches(CONTROLS) && tidy(element.textContent ?? "").length <= LONGEST_LABEL)
      around.control = element;
    const breaks = !/^(inline|contents|ruby)/.test(style.display);
    if (breaks) line = undefined;
    for (const child of childrenOf(element)) {
      const holder = breaks ? element : block;
      if (child.nodeType === Node.TEXT_NODE) add(child.nodeValue ?? "", holder, around);
      else if (child.nodeType === Node.ELEMENT_NODE) visit(/** @type {Element} */ (child), holder, around);
    }
    if (breaks) line = undefined;
  }

  visit(root, root, { element: root });
  return layout;
}
