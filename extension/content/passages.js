// Tells a post's own words from its names, counts and controls, and from the quotes and comments inside it.

import { holds, lineage, namesOf, parentOf, styleOf } from "./dom.js";
import { countWords, textOfPieces } from "./lines.js";
import { isMoreLabel } from "./more.js";

/** @import { Dated, Layout, Line, Piece } from "./lines.js" */
/** @typedef {{element: Element, text: string}} Words */
/** @typedef {Line & {text: string, speaker?: string}} Prose `speaker` is the link of a name that opens it. */

export const POSTS = "article, [role=article], .post, .h-entry, [itemtype*=SocialMediaPosting]";
const FRAME = "header, footer, nav, aside, form, figcaption, [role=group], [role=toolbar]";
const NAMED_AS_FRAME =
  /\b(author|user ?name|display ?name|nick ?name|handle|byline|meta|counts?|stats|actions?|reactions?|toolbar|badge|location|music|flair|signature)\b/;
const NAMED_AS_ANOTHERS = /\b(quoted?|reply|replies|comments?)\b/;
const NAMED_AS_TEXT = /\b(text|content|body|message|caption|desc|description|title)\b(?! (xs|sm|muted|gray))/;
/** A passage of fewer words, beside a much longer one, is a label. */
const FEWEST_WORDS = 5;

/** An element's names as separate words. @param {Element} element */
const nameOf = (element) =>
  namesOf(element)
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replace(/[_-]+/g, " ")
    .toLowerCase();

/** The elements from one outwards, short of `root`. @param {Element} element @param {Element} root */
function* upTo(element, root) {
  for (const at of lineage(element)) {
    if (at === root) return;
    yield at;
  }
}

/** A hashtag or a mention belongs to the sentence. @param {Piece} piece */
const isTag = ({ link }) => /^\s*[#＃@]/.test(link?.textContent ?? "");
/** @param {Element} element */
const isBold = (element) => Number(styleOf(element).fontWeight) >= 600;
/** @param {Line} line */
const firstPiece = (line) => line.pieces.find(({ text }) => text.trim()) ?? line.pieces[0];
/** @param {Line} line */
const isHeading = (line) => Boolean(firstPiece(line).element.closest("h1, h2, h3, h4, [role=heading]"));

/** A line's words, unless it is only a name, a count or a stamp. @param {Line} line @returns {Prose | undefined} */
function proseOf(line) {
  let pieces = line.pieces.filter(({ control, stamp }) => !control && !stamp);
  const last = pieces.findLast(({ text }) => text.trim());
  if (last && last.element !== line.element && isMoreLabel(last.text)) {
    const dots = /^\s*(…|\.\.\.)/.exec(last.text)?.[0] ?? "";
    pieces = pieces.map((piece) => (piece === last ? { ...piece, text: dots } : piece));
  }
  const all = textOfPieces(pieces);
  const free = textOfPieces(pieces.filter((piece) => !piece.link));
  const words = countWords(all);
  if (!words || /^@\S+$/.test(all)) return undefined;
  if (line.pieces.some(({ stamp }) => stamp) && countWords(free) < 6) return undefined;
  // "12 likes", "View all 40 comments", "1.2K views · 3 shares".
  if (
    /^\P{L}*\d[\d.,]*\s?\p{L}{0,3}\.?(\s\p{L}+)?([\s·•|]+\P{L}*\d[\d.,]*\s?\p{L}*(\s\p{L}+)?)*$/u.test(
      all.slice(0, 60),
    )
  )
    return undefined;
  const tagged = pieces.some((piece) => isTag(piece) && /[#＃]/.test(piece.link?.textContent ?? ""));
  const titled =
    (isHeading(line) && words > 2 && !/ [-–] /.test(all)) || /\btitle\b/.test(nameOf(line.element));
  // "Like · Reply · Share".
  if (/^(\S+( \S+)? [·•|] ){2,}\S+( \S+)?$/.test(all)) return undefined;
  if (!countWords(free) && !tagged && !titled && (words < FEWEST_WORDS || (/\d/.test(all) && words < 6)))
    return undefined;
  const first = firstPiece({ ...line, pieces });
  const named =
    first.link && !isTag(first) && countWords(first.link.textContent ?? "") < 4 && countWords(free);
  if (!named) return { ...line, pieces, text: all };
  const said = pieces.filter(({ link }) => link !== first.link);
  return { ...line, pieces, text: textOfPieces(said).replace(/^:\s*/, ""), speaker: pathOf(first.link) };
}

/** @param {Element | undefined} link */
const pathOf = (link) => link?.getAttribute("href")?.replace(/\/?([?#].*)?$/, "");

/** A post, taken apart. */
export class Passages {
  /** Its own words, likeliest first. @type {Words[]} */
  own;
  /** The words of quotes and comments in it. @type {Words[]} */
  others;
  /** Its own stamps. @type {Dated[]} */
  stamps;
  /** Whether the first of `own` is plainly the post's text. */
  clear;
  /** Whether its first stamp heads the picture, and not just some words beside it, as a quote's does. */
  headed;
  #root;
  #layout;
  #picture;
  /** @type {Element[]} */
  #foreign = [];

  /** @param {Element} root @param {Layout} layout @param {Element} picture */
  constructor(root, layout, picture) {
    [this.#root, this.#layout, this.#picture] = [root, layout, picture];
    const prose = layout.lines.flatMap((line) => proseOf(line) ?? []).filter((line) => !this.#isFrame(line));
    this.#foreign = this.#findForeign(prose);
    const unit = layout.stamps[0] && this.#unitOf(layout.stamps[0].element, prose);
    this.headed = !unit || holds(unit, picture);
    this.stamps = layout.stamps.filter(({ element }) => this.owns(element));
    const lines = prose.flatMap((line) => this.#withoutSpeaker(line) ?? []);
    const own = this.#join(lines.filter((line) => this.owns(line.element)));
    this.others = this.#join(prose.filter((line) => !this.owns(line.element)));
    const ranked = own.sort((a, b) => b.weight - a.weight);
    const [best, next] = ranked;
    this.own = ranked;
    this.clear =
      Boolean(best) &&
      (best.marked || best.words >= FEWEST_WORDS) &&
      (!next || (next.words < FEWEST_WORDS && best.weight >= 2.5 * next.weight));
  }

  /** Whether an element is the post's own, and not part of a quote or a comment. @param {Element} element */
  owns(element) {
    return !this.#foreign.some((unit) => holds(unit, element));
  }

  /** Whether a line is part of the post's frame: its author's name, a label, a row of actions. @param {Prose} line */
  #isFrame(line) {
    const { element } = firstPiece(line);
    const around = [...upTo(line.element, this.#root)].filter((at) => !holds(at, this.#picture));
    const words = countWords(line.text);
    if (around.some((at) => at.matches(FRAME)) && !(isHeading(line) && words >= FEWEST_WORDS)) return true;
    if (words > 8) return false;
    if (around.slice(0, 2).some((at) => NAMED_AS_FRAME.test(nameOf(at)))) return true;
    const at = this.#layout.lines.findIndex(({ order }) => order === line.order);
    const neighbours = [this.#layout.lines[at - 1], this.#layout.lines[at + 1]].filter(Boolean);
    const isLabel = (/** @type {Line} */ other) =>
      countWords(textOfPieces(other.pieces)) < 3 &&
      parentOf(other.element) === parentOf(line.element) &&
      inOneRow(other.element, line.element);
    if (words < 3 && neighbours.some(isLabel)) return true;
    const [stamp] = this.#layout.stamps;
    const next = this.#layout.lines.find(({ order }) => order > line.order);
    if (words < FEWEST_WORDS && /^@\S+( |$)/.test(textOfPieces(next?.pieces ?? [])) && next && !proseOf(next))
      return true;
    if (!stamp) return words < 4 && isBold(element) && !isHeading(line);
    const inItsRow = inOneRow(line.element, stamp.element) && !line.pieces.some((piece) => piece.stamp);
    // A name comes before the stamp, and the post's words after it, unless the stamp closes the post.
    const opens =
      this.#layout.lines.some(
        (other) => other.order > stamp.order && countWords(proseOf(other)?.text ?? "") > 0,
      ) || isBefore(stamp.element, this.#picture);
    const beside =
      holds(parentOf(line.element) ?? line.element, stamp.element) &&
      !holds(parentOf(line.element) ?? line.element, this.#picture);
    return (
      (inItsRow && !holds(line.element, stamp.element)) ||
      (line.order < stamp.order && words < FEWEST_WORDS && (isBold(element) || (opens && beside)))
    );
  }

  /** The quotes, comments and link previews in the post. @param {Prose[]} prose */
  #findForeign(prose) {
    const { stamps, portraits } = this.#layout;
    const first = [stamps[0], portraits[0]].filter(Boolean).sort((a, b) => a.order - b.order)[0];
    /** @param {Element} element */
    const apart = (element) => !holds(element, this.#picture) && !(first && holds(element, first.element));
    /** @param {Element} element */
    const isPreview = (element) =>
      element.matches("a[href]") &&
      new URL(element.baseURI).host !== URL.parse(element.getAttribute("href") ?? "", element.baseURI)?.host;
    const named = prose.flatMap((line) =>
      [...upTo(line.element, this.#root)].filter(
        (at) =>
          isPreview(at) ||
          (apart(at) && (at.matches(`${POSTS}, blockquote`) || NAMED_AS_ANOTHERS.test(nameOf(at)))),
      ),
    );
    const source = (/** @type {Element} */ portrait) => portrait.getAttribute("src");
    const marked = [...stamps.slice(1), ...portraits.slice(1)].flatMap((mark) => {
      const unit = this.#unitOf(mark.element, prose);
      if (!unit || !apart(unit)) return [];
      const inside = prose.filter((line) => holds(unit, line.element));
      if (inside[0].speaker && this.#authors().includes(inside[0].speaker) && inside[0] === prose[0])
        return [];
      if (stamps.includes(mark)) return holds(unit, stamps[0].element) ? [] : [unit];
      // The author's portrait may be shown again beside the words.
      const again = source(mark.element) === source(portraits[0].element) && inside[0] === prose[0];
      return again || mark.order > inside[0].order ? [] : [unit];
    });
    return [...named, ...marked];
  }

  /** The smallest part around a stamp or a portrait that says something. @param {Element} mark @param {Prose[]} prose */
  #unitOf(mark, prose) {
    return [...upTo(mark, this.#root)].find((at) => prose.some((line) => holds(at, line.element)));
  }

  /** The links that open the post, among which is its author's. */
  #authors() {
    const links = [...this.#root.querySelectorAll("a[href]")].filter((link) => !holds(link, this.#picture));
    const before = links.filter((link) => isBefore(link, this.#picture));
    const opening = this.#layout.lines
      .slice(0, 2)
      .flatMap(({ pieces }) => pieces.flatMap(({ link }) => link ?? []));
    return (before.length ? opening : links.slice(0, 1)).concat(links.slice(0, 1)).map(pathOf);
  }

  /**
   * "ann Lift-off" is the author's caption, and "bob Nice" after it a comment.
   * @param {Prose} line @returns {Prose | undefined}
   */
  #withoutSpeaker(line) {
    if (!line.speaker) return line;
    const opens = this.#layout.lines.slice(0, 2).some(({ order }) => order === line.order);
    // "Ann reposted", "Ann is at the coast".
    if (
      opens &&
      this.#layout.stamps[0]?.order > line.order &&
      isBefore(this.#layout.stamps[0].element, this.#picture) &&
      countWords(line.text) < 8
    )
      return undefined;
    if (this.#authors().includes(line.speaker)) return line;
    // Above the picture, a link may simply open a sentence.
    if (isBefore(line.element, this.#picture)) return { ...line, text: textOfPieces(line.pieces) };
    this.#foreign.push(line.element);
    return undefined;
  }

  /** Joins the paragraphs of one text, and a heading with the text below it. @param {Prose[]} lines */
  #join(lines) {
    /** @type {Prose[][]} */
    const groups = [];
    for (const line of lines) {
      const last = groups.at(-1)?.at(-1);
      if (last && this.#continues(last, line)) groups.at(-1)?.push(line);
      else groups.push([line]);
    }
    return groups.map((group) => {
      const text = group.map((line) => line.text).join(" ");
      const element =
        [...lineage(group[0].element)].find((at) => group.every((line) => holds(at, line.element))) ??
        this.#root;
      const marked = group.some((line) => line.speaker || isHeading(line) || this.#isMarkedAsText(line));
      const words = countWords(text);
      return {
        element: holds(element, this.#picture) ? (group.at(-1) ?? group[0]).element : element,
        text,
        words,
        marked,
        weight: words * (marked ? 2 : 1),
      };
    });
  }

  /** @param {Prose} line */
  #isMarkedAsText(line) {
    const around = [...upTo(firstPiece(line).element, this.#root)]
      .filter((at) => !holds(at, this.#picture))
      .slice(0, 3);
    return (
      styleOf(line.element).whiteSpace.startsWith("pre") ||
      around.some((at) => at.matches("p, [lang], [dir=auto]") || NAMED_AS_TEXT.test(nameOf(at)))
    );
  }

  /** @param {Prose} last @param {Prose} line */
  #continues(last, line) {
    const between = (/** @type {{order: number}} */ { order }) => order > last.order && order < line.order;
    if (line.speaker || this.#layout.stamps.some(between) || this.#layout.portraits.some(between))
      return false;
    if (isHeading(last) && !isHeading(line)) return this.#isMarkedAsText(line);
    if (holds(last.element, line.element) || holds(line.element, last.element))
      return line.element !== this.#root || last.element === this.#root;
    if (this.#layout.lines.some((other) => between(other) && other.pieces.some(({ control }) => control)))
      return false;
    const [a, b] = [last, line].map(({ element }) => {
      const block = element.closest("ul, ol");
      const paragraph = block && holds(this.#root, block) && element.matches("li") ? block : element;
      const { fontSize, color } = styleOf(element);
      const kind = paragraph.matches("p, ul, ol") ? "p" : paragraph.localName;
      return { parent: parentOf(paragraph), look: [kind, paragraph.className, fontSize, color].join() };
    });
    const only = a.parent?.children.length === 1 || b.parent?.children.length === 1;
    const cousins =
      only &&
      a.parent &&
      b.parent &&
      parentOf(a.parent) === parentOf(b.parent) &&
      !holds(parentOf(a.parent) ?? this.#root, this.#picture);
    return (
      a.look === b.look &&
      (a.parent === b.parent || Boolean(cousins)) &&
      isBefore(last.element, this.#picture) === isBefore(line.element, this.#picture)
    );
  }
}

/** @param {Element} element @param {Element} other */
const isBefore = (element, other) =>
  Boolean(element.compareDocumentPosition(other) & Node.DOCUMENT_POSITION_FOLLOWING);

/** Whether two elements stand side by side. @param {Element} element @param {Element} other */
function inOneRow(element, other) {
  const [a, b] = [element, other].map((at) => at.getBoundingClientRect());
  return element !== other && a.top < b.bottom - 2 && b.top < a.bottom - 2;
}
