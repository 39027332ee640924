// An element's words as a reader sees them.

import { shadowOf, styleOf } from "./dom.js";

export const NEVER = "script, style, noscript, template, svg, video, audio, select, textarea, iframe";

/** @param {string} text */
export const tidy = (text) =>
  text
    .replace(/[\u00ad\u200b\ufeff]/g, "")
    .replace(/\s+/g, " ")
    .trim();

/** @param {Document} page */
export const selectedText = (page) => tidy(page.getSelection()?.toString() ?? "");

/** The emoji that a small picture draws, if it does. @param {Element} element */
export function emojiOf(element) {
  const alt = element.getAttribute("alt") ?? "";
  return /^[^\p{L}]{1,16}$/u.test(alt) && /\p{Emoji_Presentation}|\p{Extended_Pictographic}/u.test(alt)
    ? alt
    : "";
}

/** The nodes that are drawn inside an element. @param {Element} element @returns {Node[]} */
export function childrenOf(element) {
  const assigned =
    element.localName === "slot" ? /** @type {HTMLSlotElement} */ (element).assignedNodes() : [];
  return assigned.length ? assigned : [...(shadowOf(element) ?? element).childNodes];
}

/**
 * Text with a space between blocks, and with emoji that are drawn as pictures.
 * @param {Element} root Read even if it is hidden itself, as a caption behind an "info" button is.
 * @param {(element: Element) => boolean} [skip]
 */
export function textOf(root, skip = () => false) {
  /** @param {Node} node @returns {string} */
  function read(node) {
    if (node.nodeType === Node.TEXT_NODE) return node.nodeValue ?? "";
    if (node.nodeType !== Node.ELEMENT_NODE) return "";
    const element = /** @type {Element} */ (node);
    if (element.localName === "img") return emojiOf(element);
    if (element.localName === "br" || element.matches(NEVER) || (element !== root && skip(element)))
      return " ";
    const text = childrenOf(element).map(read).join("");
    return ["inline", "contents"].includes(styleOf(element).display) ? text : ` ${text} `;
  }
  return tidy(read(root));
}

/** @param {Element} element */
export const isHidden = (element) => styleOf(element).display === "none";
