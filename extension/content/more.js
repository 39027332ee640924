// "Show more": reads a post whole where the rest of its words is in the page, and else knows that it is cut.

import { holds, lineage, styleOf } from "./dom.js";
import { CONTROLS } from "./lines.js";
import { MORE } from "./sites.js";
import { isHidden, textOf, tidy } from "./text.js";

/** @import { Site } from "./sites.js" */

const DOTS = /(…|\.\.\.)$/;
const LABEL = new RegExp(`^[\\s.…([]*(?:${MORE.join("|")})[\\s.…›>»)\\]]*$`, "iu");
/** The label may be no element of its own. */
const WRITTEN_OUT = new RegExp(`(?<=…|\\.\\.\\.)\\s*[([]?(?:${MORE.join("|")})[)\\]]?$`, "iu");
/** Fewer letters than this may open another text by chance. */
const SHORTEST_STEM = 12;

/** @param {string} text */
export const isMoreLabel = (text) => text.length < 40 && LABEL.test(text);

/** Whether an element is a control, whose label is none of a post's words. @param {Element} element */
export function isControl(element) {
  const label = tidy(element.textContent ?? "");
  if (element.matches(CONTROLS)) return label.length <= 40;
  if (!isMoreLabel(label)) return false;
  // A lone "more" may be a word of the post.
  const afterDots = /^[.…]/.test(label) || DOTS.test(element.previousSibling?.textContent?.trim() ?? "");
  return afterDots || label.includes(" ") || element.matches("a") || styleOf(element).cursor === "pointer";
}

/** The shown element with text that follows `words` directly. @param {Element} words @param {Element} post */
function following(words, post) {
  for (const at of lineage(words)) {
    if (at === post) break;
    for (let next = at.nextElementSibling; next; next = next.nextElementSibling) {
      if (isHidden(next)) continue;
      if (textOf(next, isHidden)) return next;
      if (next.matches("img, video, :has(img, video)")) return undefined;
    }
  }
  return undefined;
}

/** The control that shows more of the words. @param {Element} words @param {string} text @param {Element} post */
function expanderOf(words, text, post) {
  const next = following(words, post);
  const short = next && textOf(next, isHidden).length <= 40 ? [next, ...next.querySelectorAll("*")] : [];
  return [...words.querySelectorAll("*"), ...short].find((element) => {
    const label = textOf(element, isHidden);
    if (!/\p{L}/u.test(label) || label.length > 40 || !element.checkVisibility()) return false;
    if (isMoreLabel(label)) return !holds(words, element) || !text.endsWith(label);
    // In any language: a control in or right under words that trail off.
    const inLine = holds(words, element) || element === next || (next && textOf(next, isHidden) === label);
    if (!inLine || !element.matches(CONTROLS)) return false;
    return (
      DOTS.test(text) ||
      /^(…|\.\.\.)/.test(label) ||
      element.matches("[aria-expanded=false]:not([aria-haspopup])")
    );
  });
}

/** Whether a style hides the end of the words, which are then all there. @param {Element} words @param {Element} post */
function isFolded(words, post) {
  const around = [...lineage(words)].filter((at) => holds(post, at) && at !== post).slice(0, 4);
  return [...around, ...words.querySelectorAll("*")].some(
    (at) =>
      styleOf(at).overflowY !== "visible" &&
      at.clientHeight > 0 &&
      (at.scrollHeight > at.clientHeight + 4 || at.scrollWidth > at.clientWidth + 4),
  );
}

/** @param {unknown} value @returns {string[]} */
const stringsIn = (value) =>
  typeof value === "string" ? [value] : Object.values(value ?? {}).flatMap(stringsIn);

/** The texts in a page's data for search engines. @param {Document} page */
function linkedTexts(page) {
  return [...page.querySelectorAll("script[type='application/ld+json']")].flatMap(({ textContent }) => {
    try {
      return stringsIn(JSON.parse(textContent ?? ""));
    } catch {
      return [];
    }
  });
}

/** A longer text that opens with the same words. @param {string} text @param {Element} post */
function wholeCopy(text, post) {
  const stem = tidy(text.replace(DOTS, ""));
  if (stem.length < SHORTEST_STEM) return undefined;
  const inside = [post, ...post.querySelectorAll("*")];
  const copies = [
    ...inside.filter(isHidden).map((element) => textOf(element, isControl)),
    ...inside
      .flatMap(({ attributes }) =>
        [...attributes].filter(({ name }) => /^(data-|content$|title$)/.test(name)),
      )
      .map(({ value }) => value),
    ...linkedTexts(post.ownerDocument),
  ].map(tidy);
  const longer = copies.filter(
    (copy) => copy.startsWith(stem) && copy.length > text.length && !DOTS.test(copy),
  );
  return longer.sort((a, b) => b.length - a.length)[0];
}

/** The words with a remainder that is hidden at their end. @param {Element} words @param {string} text */
function withRemainder(words, text) {
  const next = words.nextElementSibling;
  const hidden = [
    ...words.querySelectorAll("span, p, div"),
    ...(next?.matches("span, p") ? [next] : []),
  ].filter(
    (element) =>
      isHidden(element) &&
      !isControl(element) &&
      element.parentElement?.checkVisibility() &&
      /\p{L}/u.test(textOf(element, isControl)),
  );
  if (!hidden.length) return undefined;
  const rest = hidden.map((element) => {
    const midWord =
      element.matches("span") &&
      /^\S/.test(element.textContent ?? "") &&
      /\S$/.test(element.previousSibling?.textContent ?? "");
    return (midWord ? "" : " ") + textOf(element, isControl);
  });
  return tidy(text.replace(DOTS, "") + rest.join(""));
}

/**
 * @param {Element} words The element that holds the post's words.
 * @param {string} text Those of them that are shown.
 * @param {Element} post
 * @param {Site} [site]
 * @param {boolean} [marked] Whether the post bears its site's sign of being cut.
 * @returns {{text: string, cut: boolean}}
 */
export function readWhole(words, text, post, site, marked = false) {
  const written = WRITTEN_OUT.test(text);
  text = text.replace(WRITTEN_OUT, "");
  const expander = written || expanderOf(words, text, post);
  const trails = DOTS.test(text);
  const whole = marked || expander || trails ? wholeCopy(text, post) : undefined;
  if (whole) return { text: whole, cut: false };
  if (marked || !expander) return { text, cut: marked };
  const completed = withRemainder(words, text);
  if (completed) return { text: completed, cut: false };
  return { text, cut: trails || !(site?.folds || isFolded(words, post)) };
}
