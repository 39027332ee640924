// Tells a post's own words from those of the quotes and comments inside it, and says how clear they are.

import { holds, isBefore, lineage, parentOf, styleOf, upTo } from "./dom.js";
import { countWords, firstMark, textOfPieces } from "./lines.js";
import { FEWEST_WORDS, isHeading, isMarkedAsText, NAMED_AS_TEXT, nameOf, pathOf, proseOf } from "./prose.js";

/** @import { Layout } from "./lines.js" */
/** @import { Prose } from "./prose.js" */
/**
 * @typedef {{element: Element, text: string, words: number, marked: boolean, opening?: string}} Passage
 * `opening` is its first line, where the rest may be a mere label under it.
 */

export const POSTS = "article, [role=article], .post, .h-entry, [itemtype*=SocialMediaPosting]";
const NAMED_AS_ANOTHERS = /\b(quoted?|reply|replies|comments?)\b/;
/** How many times a post's text must outweigh a short passage beside it. */
const CLEAR_LEAD = 2.5;

/** @param {Passage} passage */
const weightOf = ({ words, marked }) => words * (marked ? 2 : 1);

/** Whether an element is a preview of another site's page. @param {Element} element */
const isPreview = (element) =>
  element.matches("a[href]") &&
  URL.parse(element.getAttribute("href") ?? "", element.baseURI)?.host !== URL.parse(element.baseURI)?.host;

/** A quotation that follows a paragraph, and names nobody, may be part of the post. @param {Element} element */
const isReplyQuote = (element) =>
  element.matches("blockquote:not(p + blockquote), blockquote:has(cite, time)") &&
  !NAMED_AS_TEXT.test(nameOf(element));

/** Chats draw a quoted message with a bar down one side. @param {Element} element */
function isBarred(element) {
  const {
    borderInlineStartWidth: bar,
    borderInlineEndWidth: opposite,
    borderTopWidth: top,
  } = styleOf(element);
  return parseFloat(bar) >= 2 && !parseFloat(opposite) && !parseFloat(top);
}

/** @param {Element} element */
const isQuotation = (element) => (element.matches("blockquote") ? isReplyQuote(element) : isBarred(element));

/** A post, taken apart. */
export class Passages {
  #post;
  #layout;
  #picture;
  #prose;
  #parted;
  /** The quotes, comments and previews in it. @type {Element[]} */
  #foreign = [];

  /** @param {Element} post @param {Layout} layout @param {Element} picture */
  constructor(post, layout, picture) {
    this.#post = post;
    this.#layout = layout;
    this.#picture = picture;
    this.#prose = proseOf(post, layout, picture);
    this.#foreign = [...this.#foreignByMarkup(), ...this.#foreignByHead(), ...this.#foreignBySpeaker()];
    const own = this.#prose.filter((line) => this.owns(line.element)).flatMap((line) => this.#asSaid(line));
    const unit = layout.stamps[0] && this.#unitOf(layout.stamps[0].element);

    /** Its own words, likeliest first. */
    this.own = this.#join(own).sort((a, b) => weightOf(b) - weightOf(a));
    /** The words of the quotes and comments in it. */
    this.others = this.#join(this.#prose.filter((line) => !this.owns(line.element)));
    /** Its own stamps. */
    this.stamps = layout.stamps.filter(({ element }) => this.owns(element));
    /** Whether its first stamp heads the picture, and not just some words beside it, as a quote's does. */
    this.headed = !unit || holds(unit, picture);
    /** Whether the picture is in a quotation, and so from some earlier post. */
    this.quoted = [...upTo(picture, post)].some((at) => isQuotation(at) && !this.#holdsHead(at));
    this.#parted = this.#arePartedByPictures(own);
  }

  /** Whether the first of `own` is plainly the post's text. */
  get clear() {
    const [best, next] = this.own;
    if (!best || best.opening || this.#parted || (!best.marked && best.words < FEWEST_WORDS)) return false;
    return (
      !next ||
      (next.words < FEWEST_WORDS &&
        (!next.marked || /^#/.test(next.text)) &&
        weightOf(best) >= CLEAR_LEAD * weightOf(next))
    );
  }

  /** What may be its words, likeliest first: each passage, and those marked as text taken together. */
  get candidates() {
    const single = this.own.flatMap((it) => (it.opening ? [{ ...it, text: it.opening }, it] : [it]));
    const texts = this.own
      .filter(({ marked }) => marked)
      .sort((a, b) => (isBefore(a.element, b.element) ? -1 : 1));
    if (texts.length < 2 || this.stamps.length > 1) return single;
    return [...single, { ...texts[texts.length - 1], text: texts.map(({ text }) => text).join(" ") }];
  }

  /** Whether an element is the post's own, and not part of a quote or a comment. @param {Element} element */
  owns(element) {
    return !this.#foreign.some((unit) => holds(unit, element));
  }

  /** Whether a part holds neither the picture nor the post's head. @param {Element} element */
  #isApart(element) {
    return !holds(element, this.#picture) && !this.#holdsHead(element);
  }

  /** @param {Element} element */
  #holdsHead(element) {
    const head = firstMark(this.#layout);
    return head !== undefined && holds(element, head.element);
  }

  /** The smallest part around a stamp or a portrait that says something. @param {Element} mark */
  #unitOf(mark) {
    return [...upTo(mark, this.#post)].find((at) => this.#prose.some((line) => holds(at, line.element)));
  }

  #foreignByMarkup() {
    /** @param {Element} at */
    const isNamed = (at) => at.matches(POSTS) || isQuotation(at) || NAMED_AS_ANOTHERS.test(nameOf(at));
    const around = this.#prose.flatMap((line) => [...upTo(line.element, this.#post)]);
    return [...new Set(around)].filter(
      (at) => isPreview(at) || this.#isAnotherSlide(at) || (isNamed(at) && this.#isApart(at)),
    );
  }

  /** Whether a part holds another picture as its like holds ours, as slides and tiles do. @param {Element} part */
  #isAnotherSlide(part) {
    const ours = [...upTo(this.#picture, this.#post)].find((at) => at.parentNode === part.parentNode);
    return (
      ours !== part &&
      ours?.localName === part.localName &&
      ours.classList[0] === part.classList[0] &&
      this.#isApart(part) &&
      this.#layout.pictures.some(({ element }) => holds(part, element))
    );
  }

  /** The parts that have a stamp or a portrait of their own. */
  #foreignByHead() {
    const { stamps, portraits } = this.#layout;
    return [...stamps.slice(1), ...portraits.slice(1)].flatMap((mark) => {
      const unit = this.#unitOf(mark.element);
      const opening = unit && this.#prose.find((line) => holds(unit, line.element));
      if (!unit || !opening || !this.#isApart(unit)) return [];
      const isFirst = opening === this.#prose[0];
      if (isFirst && this.#isAuthor(opening.speaker)) return [];
      if (stamps.includes(mark)) return holds(unit, stamps[0].element) ? [] : [unit];
      // The author's portrait may be shown again beside the words.
      const again = mark.element.getAttribute("src") === portraits[0].element.getAttribute("src");
      return (isFirst && again) || mark.order > opening.order ? [] : [unit];
    });
  }

  /** Below the picture, "ann Lift-off" is the author's caption, and "bob Nice" a comment. */
  #foreignBySpeaker() {
    const below = this.#prose.filter(({ element }) => !isBefore(element, this.#picture));
    return below.filter(({ speaker }) => speaker && !this.#isAuthor(speaker)).map(({ element }) => element);
  }

  /** Whether a path is that of a link at the post's head. @param {string | undefined} path */
  #isAuthor(path) {
    const links = [...this.#post.querySelectorAll("a[href]")].filter((link) => !holds(link, this.#picture));
    const opening = this.#layout.lines
      .slice(0, 2)
      .flatMap(({ pieces }) => pieces.flatMap(({ link }) => link ?? []));
    const head = [links[0], ...opening.filter((link) => isBefore(link, this.#picture))];
    return Boolean(path) && head.some((link) => pathOf(link) === path);
  }

  /** A line that opens with a link is the author's words, a sentence, or part of the head. @param {Prose} line */
  #asSaid(line) {
    if (!line.speaker) return [line];
    const [stamp] = this.#layout.stamps;
    // "Ann reposted", "Ann is at the coast".
    const inHead =
      stamp?.order > line.order && isBefore(stamp.element, this.#picture) && countWords(line.text) < 8;
    if (inHead) return [];
    return [this.#isAuthor(line.speaker) ? line : { ...line, text: textOfPieces(line.pieces) }];
  }

  /** Joins the paragraphs of one text, and a heading with the text below it. @param {Prose[]} lines @returns {Passage[]} */
  #join(lines) {
    /** @type {Prose[][]} */
    const groups = [];
    for (const [index, line] of lines.entries()) {
      if (index && this.#continues(lines[index - 1], line)) groups.at(-1)?.push(line);
      else groups.push([line]);
    }
    return groups.map((group) => {
      const text = group.map((line) => line.text).join(" ");
      const last = group[group.length - 1].element;
      const shared = [...lineage(last)].find((at) => holds(at, group[0].element));
      const marked = group.some(
        (line) => line.speaker || isHeading(line) || isMarkedAsText(line, this.#post, this.#picture),
      );
      const loose = !marked && last !== group[0].element && !/\p{Sentence_Terminal}\W*$/u.test(text);
      return {
        element: shared && !holds(shared, this.#picture) ? shared : last,
        text,
        words: countWords(text),
        marked,
        opening: loose ? group[0].text : undefined,
      };
    });
  }

  /** @param {Prose} last @param {Prose} line */
  #continues(last, line) {
    const { lines, stamps, portraits } = this.#layout;
    const isBetween = (/** @type {{order: number}} */ { order }) => order > last.order && order < line.order;
    if (line.speaker || [...stamps, ...portraits].some(isBetween)) return false;
    if (this.#arePartedByPictures([last, line])) return false;
    if (isHeading(last) && !isHeading(line)) return isMarkedAsText(line, this.#post, this.#picture);
    if (last.element === line.element) return true;
    const outer = [last, line].find(
      ({ element }) => holds(element, last.element) && holds(element, line.element),
    );
    if (outer) return !holds(outer.element, this.#picture);
    if (lines.some((other) => isBetween(other) && other.pieces.some(({ control }) => control))) return false;
    if (isBefore(last.element, this.#picture) !== isBefore(line.element, this.#picture)) return false;
    return this.#areParagraphs(last.element, line.element);
  }

  /** Whether lines take turns with pictures, so that each may speak of another. @param {Prose[]} lines */
  #arePartedByPictures(lines) {
    const { pictures } = this.#layout;
    const [first, last] = [lines[0], lines.at(-1) ?? lines[0]];
    const isBetween = (/** @type {{order: number}} */ { order }) => order > first.order && order < last.order;
    const own = pictures.filter(({ element }) => this.owns(element));
    return lines.length > 1 && own.some(isBetween) && !own.every(isBetween);
  }

  /** Whether two blocks look alike, and lie side by side in the markup. @param {Element[]} blocks */
  #areParagraphs(...blocks) {
    const [a, b] = blocks.map((block) => {
      const paragraph = (block.matches("li") && parentOf(block)) || block;
      const { fontSize, color } = styleOf(block);
      const kind = paragraph.matches("p, ul, ol") ? "p" : paragraph.localName;
      return {
        parent: parentOf(paragraph) ?? paragraph,
        look: [kind, paragraph.className, fontSize, color].join(),
      };
    });
    const around = parentOf(a.parent);
    const wrapped = [a, b].some(({ parent }) => parent.children.length === 1);
    const cousins =
      wrapped &&
      around &&
      around === parentOf(b.parent) &&
      (a.look.startsWith("p,") || !holds(around, this.#picture));
    return a.look === b.look && (a.parent === b.parent || Boolean(cousins));
  }
}
