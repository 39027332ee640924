// What a page says about a picture: the selection, the figure's caption, the post's text, the alt text,
// or a line beneath it. Where that is unclear, it gives the candidates and no caption.

import { altText } from "./alt.js";
import { dayOfPage, plausible, STAMPS, stampOf } from "./dating.js";
import { area, clip, closest, holds, parentOf, viewport } from "./dom.js";
import { figureCaption, namedCaption, textBeneath } from "./figures.js";
import { lightboxOf, originsOf } from "./lightbox.js";
import { POSTS } from "./passages.js";
import { postOf } from "./posts.js";

/** @import { Fields } from "../lib/types.js" */
/** @import { Post } from "./posts.js" */

/** @typedef {{text: string, from: string, cut?: boolean, day?: string, address?: string}} Candidate */
/**
 * If it is `sure`, the first candidate is the caption, or there is none.
 * @typedef {{candidates: Candidate[], sure: boolean, post?: Post, day?: string, address?: string}} Reading
 */

/** The server's limits, in code points. */
const [LONGEST_CAPTION, LONGEST_ADDRESS] = [20_000, 8192];
const MOST_CHOICES = 6;

/** @param {Element} picture @param {string} selection @returns {Fields} */
export function readClaim(picture, selection) {
  const reading = withSelection(read(picture), picture, selection);
  const page = [picture.ownerDocument.URL, document.URL].find((url) => /^https?:/.test(url));
  /** @param {Candidate} candidate @returns {Fields} */
  const fieldsOf = ({ text, from, cut, day, address = page }) => ({
    caption: [...text].slice(0, LONGEST_CAPTION).join(""),
    caption_from: from,
    caption_cut: cut || [...text].length > LONGEST_CAPTION ? "true" : undefined,
    posted: plausible(day),
    page_url: address && address.length <= LONGEST_ADDRESS ? address : undefined,
  });
  const { candidates, sure, day, address } = reading;
  const none = fieldsOf({ text: "", from: "", day, address });
  if (!candidates.length) return none;
  return sure
    ? fieldsOf(candidates[0])
    : { ...none, choices: candidates.slice(0, MOST_CHOICES).map(fieldsOf) };
}

/** @param {Element} picture @returns {Reading} */
function read(picture) {
  const lightbox = lightboxOf(picture);
  const here = readAt(picture, lightbox);
  if (!lightbox) return here;
  const [first] = here.candidates;
  // A dialog may hold the whole post, or a figure with its caption.
  const whole = here.post && (here.post.site || here.post.element.matches(POSTS));
  if (whole || first?.from === "figure") return here;
  const { pictures, same } = originsOf(picture, lightbox);
  const own = here.candidates.filter(({ from }) => from === "post");
  if (!same && own.length) return here;
  const origins = pictures.slice(0, 4 * MOST_CHOICES).map((origin) => readAt(origin));
  if (!same) {
    const behind = origins.flatMap(({ post, candidates }) => (post?.social ? candidates.slice(0, 1) : []));
    return behind.length ? { candidates: distinct([...behind, ...here.candidates]), sure: false } : here;
  }
  const theirs = origins.flatMap(({ candidates, sure }) => (sure ? candidates.slice(0, 1) : candidates));
  // The lightbox may show in full the words that the feed cuts off.
  const completed = theirs.map((candidate) => {
    const stem = candidate.text.replace(/\s*(…|\.\.\.)$/, "");
    const full = own.find(({ text }) => text.startsWith(stem));
    return full ? { ...candidate, text: full.text, cut: full.cut } : candidate;
  });
  const candidates = distinct([...completed, ...(here.sure ? own : [])]);
  const agreed = new Set(origins.map(({ day, address }) => `${day} ${address}`)).size === 1;
  if (!candidates.length && !origins[0].post?.social) return here;
  const { day, address } = agreed ? origins[0] : { day: undefined, address: undefined };
  return {
    candidates,
    day,
    address,
    sure: agreed && candidates.length === 1 && origins.every(({ sure }) => sure),
  };
}

/** @param {Candidate[]} candidates */
const distinct = (candidates) =>
  candidates.filter(
    (it, index) =>
      index === candidates.findIndex(({ text, day }) => text === it.text && (day === it.day || !it.day)),
  );

/** @param {Element} picture @param {Element} [boundary] @returns {Reading} */
function readAt(picture, boundary) {
  const post = postOf(picture, boundary);
  const social = Boolean(post?.social);
  const context = { post, day: social ? post?.day : dayOfArticle(picture, post), address: post?.address };
  /** @param {string} from @param {string} text @returns {Candidate[]} */
  const found = (from, text) => (text ? [{ from, text, day: context.day, address: context.address }] : []);

  // Among a post's several texts, one that is named as the picture's caption settles it.
  const named =
    social && (post?.site || post?.sure) ? "" : namedCaption(picture, social ? post?.element : boundary);
  const whole = post?.words.find(({ text }) => named && social && named.includes(text));
  if (post && whole && !figureCaption(picture))
    return { ...context, candidates: wordsOf({ ...post, words: [whole] }, context.day), sure: true };
  const figure = found("figure", figureCaption(picture) || named);
  if (figure.length) return { ...context, candidates: figure, sure: true };
  const alt = altText(picture, social);
  if (post?.words.length && (social || post.sure || post.element.matches(POSTS))) {
    const words = wordsOf(post, context.day);
    return { ...context, candidates: [...words, ...found("alt", alt)], sure: post.sure };
  }
  if (post?.social) {
    // A quoted picture without words is spoken of by the post that quotes it.
    const parent = parentOf(post.element);
    const outer = parent && postOf(post.element, boundary);
    const quoting =
      outer?.social && outer.element !== post.element && outer.sure && holds(outer.element, parent ?? picture)
        ? wordsOf(outer, outer.day)
        : [];
    const doubted = quoting.length > 0 || (Boolean(alt) && (!post.site || Boolean(post.site.guessesAlt)));
    return { ...context, candidates: [...quoting, ...found("alt", alt)], sure: !doubted };
  }
  const beneath = textBeneath(picture);
  // Alt text is often the visible caption with the site's name added.
  const candidates = [
    ...found("alt", beneath && alt.startsWith(beneath) ? "" : alt),
    ...found("beneath", beneath),
  ];
  return { ...context, candidates, sure: true };
}

/** @param {Post} post @param {string} [day] @returns {Candidate[]} */
const wordsOf = ({ words, address }, day) =>
  words.map(({ text, cut }) => ({ from: "post", text, cut, day, address }));

/** @param {Element} picture @param {Post | undefined} post */
function dayOfArticle(picture, post) {
  const article = post?.element ?? closest(picture, POSTS);
  const stamps = [...(article?.querySelectorAll(STAMPS) ?? [])].filter(
    (stamp) => closest(stamp, `${POSTS}, blockquote, figcaption`) === article,
  );
  return dayOfPage(picture.ownerDocument) ?? stamps.map((stamp) => stampOf(stamp)?.day).find(Boolean);
}

/**
 * The user's selection comes first, unless it was left behind on a post that has scrolled away.
 * @param {Reading} reading @param {Element} picture @param {string} text @returns {Reading}
 */
function withSelection(reading, picture, text) {
  if (!text) return reading;
  const { day, address, post, candidates } = reading;
  const cut = candidates.some((it) => it.cut && text.includes(it.text.slice(-20)));
  const selected = { text, from: "selection", cut, day, address };
  const selection = picture.ownerDocument.getSelection();
  const range = selection?.rangeCount && !selection.isCollapsed ? selection.getRangeAt(0) : undefined;
  const away = range && !area(clip(range.getBoundingClientRect(), viewport()));
  const stale = away && post?.social && !range.intersectsNode(post.element);
  return { ...reading, candidates: stale ? [...candidates.slice(0, 1), selected] : [selected], sure: !stale };
}
