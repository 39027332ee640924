// Finds the post around a picture on any site, by what posts have in common: an author's portrait or a time
// stamp, and others like it before and after.

import { holds, lineage } from "./dom.js";
import { firstMark, layoutOf } from "./lines.js";
import { Passages, POSTS } from "./passages.js";

/** @import { Layout } from "./lines.js" */
/**
 * `social` says that it has an author or a date of its own, and `doubtful` that these may be another post's.
 * @typedef {{element: Element, passages: Passages, social: boolean, doubtful: boolean}} Found
 */

/** More elements than this are a page, and no post. */
const LARGEST_POST = 3000;
/** An article longer than this is a story, and its text is not the picture's caption. */
const LONGEST_ARTICLE = 1200;
const NEWS = /"@type"\s*:\s*\[?\s*"(\w*Article|BlogPosting)"/;

/** @param {Layout} layout */
const marksOf = ({ stamps, portraits }) => stamps.length + portraits.length;

/** Whether an element is one row among others like it. @param {Element} element */
function isRow(element) {
  const alike = [element.previousElementSibling, element.nextElementSibling].filter(
    (other) => other?.localName === element.localName && other.classList[0] === element.classList[0],
  );
  return alike.some((other) => {
    if (!other || other.querySelectorAll("*").length > LARGEST_POST) return false;
    const layout = layoutOf(other);
    return layout.lines.length > 1 && marksOf(layout) > 0;
  });
}

/** @param {Document} page */
const isNews = (page) =>
  Boolean(page.querySelector("meta[property='article:published_time']")) ||
  [...page.querySelectorAll("script[type='application/ld+json']")].some(({ textContent }) =>
    NEWS.test(textContent ?? ""),
  );

/** @param {Element} element @param {Passages} passages @param {Layout} layout */
function isStory(element, passages, layout) {
  const length = passages.own.reduce((sum, { text }) => sum + text.length, 0);
  const headline = element.querySelector("h1");
  if (!marksOf(layout)) return Boolean(headline) || length > LONGEST_ARTICLE;
  if (length > LONGEST_ARTICLE && element.querySelector("h1, h2")) return true;
  return Boolean(headline) && (!layout.portraits.length || isNews(element.ownerDocument));
}

/** Whether the first stamp is that of a row which lacks the picture, as under a banner. */
function isBesideFeed(/** @type {Layout} */ layout, /** @type {Element} */ picture) {
  const first = firstMark(layout);
  const around = first ? [...lineage(first.element)].filter((at) => !holds(at, picture)) : [];
  const isDated = (/** @type {Element} */ at) => layout.stamps.some(({ element }) => holds(at, element));
  return around.some(
    (at) =>
      at.matches(POSTS) ||
      (isDated(at) && isRow(at) && new Passages(at, layoutOf(at), picture).own.length > 0),
  );
}

/**
 * @param {Element} picture
 * @param {Element} [boundary] The search goes no further out than this.
 * @returns {Found | undefined}
 */
export function postByStructure(picture, boundary) {
  /** @type {Found | undefined} */
  let found;
  let stamps = 0;
  // A story has bylines and dated paragraphs too, so there only the markup makes a post.
  const news = isNews(picture.ownerDocument);
  for (const element of [...lineage(picture)].slice(1)) {
    if (element.matches("html, body") || element.querySelectorAll("*").length > LARGEST_POST) break;
    const declared = element.matches(POSTS);
    const layout =
      declared || (!news && (element.childNodes.length > 1 || element.shadowRoot))
        ? layoutOf(element)
        : undefined;
    if (layout && (declared || marksOf(layout))) {
      const passages = new Passages(element, layout, picture);
      // The words or the stamp may lie a little further out, but another post's must not be taken in.
      const added = layout.stamps.length - stamps;
      const isItsHead = added === 1 && passages.headed && !(stamps && found?.passages.headed);
      if (
        found &&
        added &&
        !isItsHead &&
        (stamps || (added > 1 && !declared) || isBesideFeed(layout, picture))
      )
        break;
      if (isStory(element, passages, layout)) return undefined;
      const complete = found?.passages.own.length && stamps;
      if (!complete || added || declared)
        found = { element, passages, social: marksOf(layout) > 0, doubtful: isBesideFeed(layout, picture) };
      stamps = layout.stamps.length;
      if (declared || (passages.own.length && passages.stamps.length && passages.headed)) break;
    }
    if (element === boundary || element.matches("main") || (found && isRow(element))) break;
  }
  return found;
}
