// The post that holds a picture: its words, day and address, by its site's rules or else by its structure.

import { addressOfPost } from "./addresses.js";
import { dayOfMessage } from "./chats.js";
import { machineDay, stampOf } from "./dating.js";
import { closest, holds, lineage, upTo } from "./dom.js";
import { holdsAnother } from "./figures.js";
import { layoutOf } from "./lines.js";
import { isControl, readWhole } from "./more.js";
import { Passages } from "./passages.js";
import { SITES } from "./sites.js";
import { postByStructure } from "./structure.js";
import { isHidden, textOf, tidy } from "./text.js";

/** @import { Site } from "./sites.js" */
/** @import { Found } from "./structure.js" */

/** @typedef {{element: Element, text: string, cut: boolean}} Words */
/**
 * @typedef {object} Post
 * @property {Element} element
 * @property {Words[]} words What may be its words, likeliest first.
 * @property {boolean} sure Whether the first of them is, or there are none.
 * @property {boolean} social Whether it has an author or a date of its own, unlike a plain article.
 * @property {string} [day]
 * @property {string} [address]
 * @property {Site} [site]
 */

/**
 * @param {Element} picture
 * @param {Element} [boundary] The search goes no further out than this.
 * @returns {Post | undefined}
 */
export function postOf(picture, boundary) {
  const ruled = ruleFor(picture, boundary);
  const found = postByStructure(picture, ruled?.element ?? boundary);
  if (!ruled) {
    const loose = looseRuleFor(picture, found?.social ? found.element : boundary);
    return loose ? fromRule(loose.element, loose.site, picture) : found && fromStructure(found, picture);
  }
  const post = fromRule(ruled.element, ruled.site, picture);
  // A quote or a comment that the rule does not know: it has its own stamp, and lacks the post's words.
  const inner =
    found &&
    found.element !== ruled.element &&
    found.passages.stamps.length > 0 &&
    !post.words.some(({ element }) => post.sure && holds(found.element, element) && ruled.site.text) &&
    layoutOf(ruled.element).stamps.some(({ element }) => !holds(found.element, element));
  return inner ? { ...fromStructure(found, picture, ruled.site), site: ruled.site } : post;
}

/** The nearest post, or quote in one, that a site's rule names. @param {Element} picture @param {Element} [boundary] */
function ruleFor(picture, boundary) {
  const around = [...lineage(picture)].filter((at) => !boundary || holds(boundary, at));
  for (const [index, element] of around.entries()) {
    const site = SITES.find(
      (it) => element.matches(it.post) && (!it.picture || closest(picture, it.picture)),
    );
    if (!site) continue;
    const quote = around.slice(1, index).find((at) => site.quote && at.matches(site.quote));
    return { element: quote ?? element, site };
  }
  return undefined;
}

/**
 * The smallest part that holds a picture and one site's words, where no rule names the post around them.
 * @param {Element} picture @param {Element} [boundary]
 */
function looseRuleFor(picture, boundary) {
  const around = [...lineage(picture)].filter(
    (at) => !at.matches("html, body") && (!boundary || holds(boundary, at)),
  );
  for (const [index, element] of around.slice(1).entries()) {
    const site = SITES.find(({ loose }) => loose && element.querySelector(loose));
    if (!site?.loose) continue;
    const [words, ...more] = element.querySelectorAll(site.loose);
    // In a list, the words may be the next post's.
    const [ours, theirs] = [around[index], [...upTo(words, element)].at(-1)];
    const listed = ours.className && ours.className === theirs?.className;
    const another =
      theirs &&
      (theirs.matches(site.post) || theirs.querySelector(site.post) || holdsAnother(theirs, picture));
    return more.length || listed || another ? undefined : { element, site };
  }
  return undefined;
}

/** @param {Found} found @param {Element} picture @param {Site} [site] @returns {Post} */
function fromStructure({ element, passages, social, doubtful }, picture, site) {
  const own = passages.candidates.map((words) => ({
    ...words,
    ...readWhole(words.element, words.text, element, site),
  }));
  // With no words of its own, a comment may be the author's after all. A site's rule has settled that.
  const others = site ? [] : passages.others.map((words) => ({ ...words, cut: false }));
  const days = new Set(passages.stamps.flatMap(({ day }) => day ?? []));
  const borrowed = doubtful || (days.size > 1 && !passages.clear);
  return {
    element,
    words: own.length && passages.clear && !doubtful ? own.slice(0, 1) : [...own, ...others],
    sure: own.length ? passages.clear && !doubtful : !social || others.length === 0,
    social,
    day: borrowed
      ? undefined
      : (machineDay(element) ?? [...days][0] ?? dayOfMessage(element, passages.stamps)),
    address: social && !borrowed ? addressOfPost(element, passages, picture, site) : undefined,
  };
}

/** @param {Element} element @param {Site} site @param {Element} picture @returns {Post} */
function fromRule(element, site, picture) {
  const nested = [site.quote, site.picture ? "" : site.post].filter(Boolean).join();
  /** Whether something is no part of a quoted post, or of what the rule leaves out. @param {Element} found */
  const isOwn = (found) =>
    ![...lineage(found)].some(
      (at) =>
        at !== element &&
        holds(element, at) &&
        !holds(at, picture) &&
        [nested, site.not].some((it) => it && at.matches(it)),
    );
  /** @param {string[]} [selectors] */
  const find = (selectors = []) => selectors.flatMap((it) => [...element.querySelectorAll(it)]).find(isOwn);
  /** @param {Element} [body] */
  const read = (body) => (body ? textOf(body, (at) => isControl(at) || isHidden(at) || !isOwn(at)) : "");

  const layout = layoutOf(element, site.not);
  const [lines, stamps] = [
    layout.lines.filter((it) => isOwn(it.element)),
    layout.stamps.filter((it) => isOwn(it.element)),
  ];
  const passages = new Passages(element, { ...layout, lines, stamps }, picture);
  const general = fromStructure({ element, passages, social: true, doubtful: false }, picture, site);
  const stamp =
    site.stamp && [...element.querySelectorAll(site.stamp)].map((at) => stampOf(at, true)?.day).find(Boolean);
  const post = {
    ...general,
    site,
    // On a video's own page, other stamps and links are those of comments and other videos.
    day: stamp || (site.picture ? undefined : general.day),
    address: site.picture ? undefined : general.address,
  };

  const [heading, body] = [find(site.title), find(site.text)];
  const title = read(heading) || element.getAttribute(site.titleAttribute ?? "") || "";
  if (!title && !body) {
    // Where the rule finds other posts' words, this one has none, and whatever else was found is in doubt.
    const stillHolds =
      element.matches(site.post) &&
      site.text?.some((it) => element.ownerDocument.querySelector(`:is(${site.post}) :is(${it})`));
    return { ...post, sure: !post.words.length || (post.sure && !stillHolds) };
  }
  const marked = Boolean(site.cut && find([site.cut])?.checkVisibility());
  const { text, cut } = body ? readWhole(body, read(body), element, site, marked) : { text: "", cut: false };
  const all = tidy(`${title} ${text}`);
  return { ...post, words: all ? [{ element: heading ?? body ?? element, text: all, cut }] : [], sure: true };
}
