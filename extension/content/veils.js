// Finds the painted boxes that hit testing passes over. No point of the screen leads to them, so the page is
// searched, and the result is kept for a while.

import { ancestry, descendants, styleOf } from "./dom.js";
import { isOurs } from "./layer.js";
import { veilOf } from "./paint.js";

/** @typedef {{element: Element, pseudo?: string}} Veil */

/** A style may change without the markup, so a page that seems the same is searched again too. */
const PAUSE_MILLISECONDS = { changed: 200, same: 2000 };
/** On a large page the pause grows, so that searching takes no more than this share of the time. */
const MOST_LOAD = 0.03;

/** @type {Veil[] | undefined} */
let found;
/** @type {WeakMap<Element, Veil[]>} */
let generated = new WeakMap();
let last = { time: 0, cost: 0 };
/** @type {number | undefined} */
let searchedRevision;

/** Has the page searched anew if that is due. @param {number | undefined} revision Counts the page's changes. */
export function expireVeils(revision) {
  const pause = PAUSE_MILLISECONDS[revision === searchedRevision ? "same" : "changed"];
  if (performance.now() - last.time < Math.max(pause, last.cost / MOST_LOAD)) return;
  [found, generated, searchedRevision] = [undefined, new WeakMap(), revision];
}

function search() {
  const start = performance.now();
  const elements = [...descendants(document)].filter((element) => {
    const style = styleOf(element);
    return (style.pointerEvents === "none" || element.closest("[inert]")) && veilOf(style) > 0;
  });
  last = { time: performance.now(), cost: performance.now() - start };
  return elements.filter((element) => !isOurs(element)).map((element) => ({ element }));
}

/** Hit testing takes a pseudo-element for its element, which here lies under the picture. @param {Element} element */
function fixedPseudoElements(element) {
  const veils =
    generated.get(element) ??
    ["::before", "::after"].flatMap((pseudo) => {
      const { content, position } = styleOf(element, pseudo);
      return content !== "none" && position === "fixed" ? [{ element, pseudo }] : [];
    });
  generated.set(element, veils);
  return veils;
}

/** What may cover a picture unnoticed. @param {Element} picture @returns {Veil[]} */
export const veilsAround = (picture) => [
  ...(found ??= search()),
  ...ancestry(picture).flatMap(fixedPseudoElements),
];
