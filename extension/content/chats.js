// A chat's way of dating: a time on each message, and a divider above each day's messages.

import { stampOf } from "./dating.js";
import { lineage, sizeOf, styleOf } from "./dom.js";
import { isHidden, textOf } from "./text.js";

const CLOCK = /^\s*([01]?\d|2[0-3]):[0-5]\d(\s?[ap]\.?m\.?)?\s*$/i;
/** How far a message may lie inside its row, and a time inside its message. */
const DEPTH = 3;
const LONGEST_DIVIDER = 40;

/** @param {Element} element */
const isClock = (element) => CLOCK.test(element.textContent ?? "");

/**
 * Whether an element is a time in small print. A video's length looks the same, but is laid over its picture.
 * @param {Element} element
 */
export function isMessageTime(element) {
  if (!isClock(element)) return false;
  const around = [...lineage(element)].slice(0, DEPTH);
  return (
    around.every((at) => styleOf(at).position !== "absolute") &&
    around.some((at) => sizeOf(at) > sizeOf(element))
  );
}

/**
 * The day on the nearest divider above a message that has only a time. The search ends at the first row
 * without a time, since that may be a divider which cannot be read.
 * @param {Element} message @param {{element: Element}[]} stamps Its own.
 */
export function dayOfMessage(message, stamps) {
  if (!stamps.some(({ element }) => isClock(element))) return undefined;
  const { top } = message.getBoundingClientRect();
  for (const row of [...lineage(message)].slice(0, DEPTH)) {
    for (let at = row.previousElementSibling; at; at = at.previousElementSibling) {
      const text = isHidden(at) ? "" : textOf(at, isHidden);
      const timed = [...at.querySelectorAll("*")].some(isClock);
      const day = text.length <= LONGEST_DIVIDER ? stampOf(at)?.day : undefined;
      if (!text || (timed && !day)) continue;
      // "Yesterday 9:14" may be a divider or a message.
      return !timed && at.getBoundingClientRect().top < top ? day : undefined;
    }
  }
  return undefined;
}
