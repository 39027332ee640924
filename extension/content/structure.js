// Finds the post around a picture on any site, by what posts have in common: an author's portrait or a time
// stamp, and others like it before and after.

import { holds, lineage } from "./dom.js";
import { firstMark, layoutOf } from "./lines.js";
import { Passages, POSTS } from "./passages.js";

/** @import { Layout } from "./lines.js" */
/**
 * `social` says that it has an author or a date of its own, and `doubtful` that these may be another post's.
 * @typedef {{element: Element, passages: Passages, social: boolean, doubtful: boolean}} Found
 * @typedef {{stamps: number, portraits: number}} Counts
 */

/** More elements than this are a page, and no post. */
const LARGEST_POST = 3000;
/** An article longer than this is a story, and its text is not the picture's caption. */
const LONGEST_ARTICLE = 1200;
/** More separate texts than this make a page. */
const MOST_PASSAGES = 5;
const NEARBY_CELLS = 4;
const NEWS = /"@type"\s*:\s*\[?\s*"(\w*Article|BlogPosting)"/;

/** @param {Layout} layout */
const marksOf = ({ stamps, portraits }) => stamps.length + portraits.length;

/** The elements nearby that are of the same kind. @param {Element} element */
function othersLike(element, reach = 1) {
  const alike = [...(element.parentNode?.children ?? [])].filter(
    (other) => other.localName === element.localName && other.classList[0] === element.classList[0],
  );
  const at = alike.indexOf(element);
  return alike
    .slice(Math.max(0, at - reach), at + reach + 1)
    .filter((other) => other !== element && other.querySelectorAll("*").length <= LARGEST_POST);
}

/** Whether an element is one post among others like it. @param {Element} element */
const isRow = (element) =>
  othersLike(element).some((other) => {
    const layout = layoutOf(other);
    return layout.lines.length > 1 && marksOf(layout) > 0;
  });

/** Whether an element is one of several that each hold a picture. @param {Element} element */
const isListed = (element) => othersLike(element).some((other) => layoutOf(other).pictures.length > 0);

/**
 * Whether an element is one cell of a grid or list in which others have a picture and an author or date of their own.
 * It may have nothing but its picture, and so may its neighbours.
 * @param {Element} element
 */
function isCell(element) {
  const named =
    element.className || element.matches("li, [role=listitem]") || element.localName.includes("-");
  const twins = othersLike(element, NEARBY_CELLS).filter(({ className }) => className === element.className);
  const full = twins
    .map((twin) => layoutOf(twin))
    .filter((layout) => layout.pictures.length && layout.lines.length && marksOf(layout));
  return full.length >= (named ? 1 : 2);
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
  if (passages.own.length > MOST_PASSAGES && !element.matches(POSTS)) return true;
  const news = isNews(element.ownerDocument);
  if (length > LONGEST_ARTICLE && (news || element.querySelector("h1, h2"))) return true;
  return Boolean(headline) && (!layout.portraits.length || news);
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
  let seen = { stamps: 0, portraits: 0 };
  // A story has bylines and dated paragraphs too, so there only the markup makes a post.
  const news = isNews(picture.ownerDocument);
  if (!news && isCell(picture)) return undefined;
  for (const element of [...lineage(picture)].slice(1)) {
    if (element.matches("html, body") || element.querySelectorAll("*").length > LARGEST_POST) break;
    const declared = element.matches(POSTS);
    const adds = element.childNodes.length > 1 || element.shadowRoot;
    const layout = declared || (adds && !news) ? layoutOf(element) : undefined;
    if (layout && (declared || marksOf(layout) || (layout.lines.length && isListed(element)))) {
      const passages = new Passages(element, layout, picture);
      const wider = {
        element,
        passages,
        social: marksOf(layout) > 0,
        doubtful: passages.quoted || isBesideFeed(layout, picture),
      };
      const added = {
        stamps: layout.stamps.length - seen.stamps,
        portraits: layout.portraits.length - seen.portraits,
      };
      if (found && takesInAnother(found, wider, seen, added)) break;
      if (isStory(element, passages, layout)) return undefined;
      const complete = found?.passages.own.length && seen.stamps;
      const says = declared || wider.social || passages.own.length > 0;
      if (says && (!complete || added.stamps || declared)) found = wider;
      seen = { stamps: layout.stamps.length, portraits: layout.portraits.length };
      const settled = passages.own.length && (!wider.social || (passages.stamps.length && passages.headed));
      if (declared || settled) break;
    }
    if (element === boundary || element.matches("main") || (found && isRow(element))) break;
    if (!news && isCell(element)) break;
  }
  return found;
}

/**
 * A post's words or stamp may lie a little further out than its picture, but so does the next post.
 * @param {Found} found @param {Found} wider @param {Counts} seen In the first. @param {Counts} added By the second.
 */
function takesInAnother(found, wider, seen, added) {
  if (seen.portraits && added.portraits && found.passages.own.length && found.passages.headed) return true;
  // What was seen so far may be a quote's stamp, under the post's own.
  const isItsHead = added.stamps === 1 && wider.passages.headed && !(seen.stamps && found.passages.headed);
  if (!added.stamps || isItsHead) return false;
  return seen.stamps > 0 || wider.doubtful || (added.stamps > 1 && !wider.element.matches(POSTS));
}
