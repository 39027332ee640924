// Picks out the lines of a post that say something, from among its names, counts, labels and controls.

import { closest, holds, inOneRow, isBefore, namesOf, parentOf, sizeOf, styleOf, upTo } from "./dom.js";
import { countWords, textOfPieces } from "./lines.js";
import { isMoreLabel } from "./more.js";

/** @import { Layout, Line, Piece } from "./lines.js" */
/**
 * `speaker` is where a name that opens the line links to. `text` is then without that name.
 * @typedef {Line & {text: string, speaker?: string}} Prose
 */

/** A line of fewer words may be a label. */
export const FEWEST_WORDS = 5;
export const PERMALINK =
  /\/(status(es)?|posts?|p|reel|videos?|comments|notes|permalink)\/[^/]|[?&]((story_)?fbid|v)=/;
const LONGEST_LABEL = 8;
const FRAME = "header, footer, nav, aside, form, figcaption, [role=group], [role=toolbar]";
const NAMED_AS_FRAME =
  /\b(author|user ?name|display ?name|nick ?name|handle|byline|meta|counts?|stats|actions?|reactions?|toolbar|badge|location|music|flair|signature)\b/;
export const NAMED_AS_TEXT =
  /\b(text|content|body|message|caption|desc|description|title)\b(?! (xs|sm|muted|gray))/;
/** "12 likes", "1.2K views". */
const COUNT = /^\P{L}*\d[\d.,]*\s?\p{L}{0,3}\.?(\s?\p{L}+)?$/u;

/** An element's names as separate words. @param {Element} element */
export const nameOf = (element) =>
  namesOf(element)
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replace(/[_-]+/g, " ")
    .toLowerCase();

/** @param {Element | undefined} link */
export const pathOf = (link) => link?.getAttribute("href")?.replace(/\/?([?#].*)?$/, "");

/** @param {Piece[]} pieces */
const firstOf = (pieces) => pieces.find(({ text }) => text.trim()) ?? pieces[0];
/** @param {Line} line */
const wordsIn = ({ pieces }) => countWords(textOfPieces(pieces));
/** @param {Line} line */
const isBold = ({ pieces }) => Number(styleOf(firstOf(pieces).element).fontWeight) >= 600;
/** @param {Line} line */
export const isHeading = ({ pieces }) =>
  Boolean(firstOf(pieces).element.closest("h1, h2, h3, h4, h5, h6, [role=heading]"));

/** Whether a line links to the page that the picture opens, as a tile's title does. @param {Line} line @param {Element} picture */
function opensWith({ pieces }, picture) {
  const [ours, theirs] = [firstOf(pieces).link, closest(picture, "a[href]")];
  return Boolean(ours) && ours !== theirs && ours?.getAttribute("href") === theirs?.getAttribute("href");
}

/** Whether the markup sets a line apart as text. @param {Line} line @param {Element} post @param {Element} picture */
export function isMarkedAsText(line, post, picture) {
  const around = [...upTo(firstOf(line.pieces).element, post)]
    .filter((at) => !holds(at, picture))
    .slice(0, 3);
  return (
    styleOf(line.element).whiteSpace.startsWith("pre") ||
    around.some((at) => at.matches("p, [lang], [dir=auto]") || NAMED_AS_TEXT.test(nameOf(at)))
  );
}

/** A line's pieces without its controls, its stamp and a closing "Show more". @param {Line} line */
function saidIn(line) {
  const pieces = line.pieces.filter(({ control, stamp }) => !control && !stamp);
  const last = pieces.findLast(({ text }) => text.trim());
  if (!last || last.element === line.element || !isMoreLabel(last.text)) return pieces;
  const dots = /^\s*(…|\.\.\.)/.exec(last.text)?.[0] ?? "";
  return pieces.map((piece) => (piece === last ? { ...piece, text: dots } : piece));
}

/** "@ann", "12 likes · 3 shares", "Like · Reply · Share". @param {string} text */
function isLabel(text) {
  const parts = text.split(/ ?[·•|] ?| (?=\P{L}*\d)/u).filter(Boolean);
  const isList = /[·•|].+[·•|]/.test(text) && parts.every((part) => countWords(part) < 3);
  const isTally = /^(\p{L}+:? \d[\d.,]*\p{L}?( |$)){2,}$/u.test(text);
  return (
    /^@\S+$/.test(text) || isTally || isList || parts.every((part) => part.length < 30 && COUNT.test(part))
  );
}

/** Whether a line that is all links says something, as a title or a hashtag does. @param {Line} line @param {string} text */
function isLinkedText(line, text) {
  const words = countWords(text);
  if (/(^| )[#＃]\p{L}/u.test(text) || /\btitle\b/.test(nameOf(line.element))) return true;
  // Not "original sound - ann", nor "View all 40 comments".
  if (words > 2 && !/\d/.test(text) && firstOf(line.pieces).link?.contains(line.element.parentElement))
    return true;
  return isHeading(line)
    ? words > Number(!line.element.matches("h1, h2")) + 1 && !/ [-–] /.test(text)
    : words >= FEWEST_WORDS + Number(/\d/.test(text));
}

/** What a line says, whatever lines are around it. @param {Line} line @param {Element} picture @returns {Prose | undefined} */
function proseIn(line, picture) {
  const pieces = saidIn(line);
  const text = textOfPieces(pieces);
  const unlinked = countWords(textOfPieces(pieces.filter(({ link }) => !link)));
  const titles = countWords(text) > 2 && !/\d/.test(text) && opensWith(line, picture);
  if (!countWords(text) || isLabel(text) || (!unlinked && !titles && !isLinkedText(line, text)))
    return undefined;
  if (line.pieces.some(({ stamp }) => stamp) && unlinked <= FEWEST_WORDS) return undefined;
  const { link } = firstOf(pieces);
  const name = link?.textContent?.trim() ?? "";
  if (!link || !unlinked || /^[#＃@]/.test(name) || countWords(name) > 3) return { ...line, pieces, text };
  const said = textOfPieces(pieces.filter((piece) => piece.link !== link));
  return { ...line, pieces, text: said.replace(/^:\s*/, ""), speaker: pathOf(link) };
}

/** Whether a short line is an author's name, by where it stands. @param {Prose} line @param {Layout} layout @param {Element} picture */
function isName(line, { lines, stamps: [stamp] }, picture) {
  if (PERMALINK.test(firstOf(line.pieces).link?.getAttribute("href") ?? "")) return false;
  const words = countWords(line.text);
  const next = lines.find(({ order }) => order > line.order);
  if (words < FEWEST_WORDS && next && /^@\S+( |$)/.test(textOfPieces(next.pieces)) && !proseIn(next, picture))
    return true;
  if (!stamp) return words < 4 && isBold(line) && !isHeading(line);
  if (!holds(line.element, stamp.element) && inOneRow(line.element, stamp.element)) return true;
  if (words >= FEWEST_WORDS || line.order > stamp.order) return false;
  // It shares a box with the stamp, and that box comes before the post's words or picture.
  const box = parentOf(line.element) ?? line.element;
  const opens =
    isBefore(stamp.element, picture) || lines.some((it) => it.order > stamp.order && proseIn(it, picture));
  return isBold(line) || (opens && holds(box, stamp.element) && !holds(box, picture));
}

/** Whether a line is a profile's link beside its portrait. @param {Prose} line @param {Layout} layout @param {Element} picture */
function isByline(line, { portraits }, picture) {
  const { link } = firstOf(line.pieces);
  if (!link || line.pieces.some((piece) => piece.text.trim() && piece.link !== link)) return false;
  if (isHeading(line) || PERMALINK.test(link.getAttribute("href") ?? "") || opensWith(line, picture))
    return false;
  const box = parentOf(line.element) ?? line.element;
  return (
    !holds(box, picture) &&
    portraits.some(({ element }) => holds(box, element) && inOneRow(element, line.element))
  );
}

/**
 * Whether a line is small print above the post's head, which says who reposted it or what it replies to.
 * @param {Prose} line @param {Layout} layout @param {Element} post @param {Element} picture
 */
function isNotice(line, { portraits: [portrait], stamps: [stamp] }, post, picture) {
  const head = portrait && stamp ? [portrait, stamp] : [];
  return (
    head.length > 0 &&
    head.every(({ order, element }) => order > line.order && isBefore(element, picture)) &&
    sizeOf(firstOf(line.pieces).element) < sizeOf(post)
  );
}

/** Whether a line is one of a row of actions. @param {Line} line @param {Layout} layout */
const isAction = (line, { lines }) =>
  wordsIn(line) < 3 &&
  lines.some(
    (other) =>
      parentOf(other.element) === parentOf(line.element) &&
      wordsIn(other) < 3 &&
      inOneRow(other.element, line.element),
  );

/** @param {Element} post @param {Layout} layout @param {Element} picture @returns {Prose[]} */
export function proseOf(post, layout, picture) {
  /** @param {Prose} line */
  function isFrame(line) {
    const around = [...upTo(line.element, post)].filter((at) => !holds(at, picture));
    const words = countWords(line.text);
    if (around.some((at) => at.matches(FRAME))) return !(isHeading(line) && words >= FEWEST_WORDS);
    if (isNotice(line, layout, post, picture)) return true;
    if (words > LONGEST_LABEL) return false;
    const named = around.slice(0, 2).some((at) => NAMED_AS_FRAME.test(nameOf(at)));
    return (
      named || isAction(line, layout) || isName(line, layout, picture) || isByline(line, layout, picture)
    );
  }
  return layout.lines.flatMap((line) => proseIn(line, picture) ?? []).filter((line) => !isFrame(line));
}
