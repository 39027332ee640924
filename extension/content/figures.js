// A figure's caption without its credit, whether or not the page uses <figure>.

import { descendants, lineage, namesOf, parentOf, shadowOf } from "./dom.js";
import { isHidden, textOf, tidy } from "./text.js";

const CAPTION = /caption|cutline|legend|bildunterschrift|bildtext|didascalia|epigrafe|onderschrift|podpis/i;
const DESCRIPTION = /(image|img|photo|picture|media|figure|foto|bild)\S*?(desc|text|title|info|sub)/i;
const CREDIT = /credit|copyright|byline|author|photographer|source|attribution|quelle|fotograf|rights/i;
const UNSPOKEN =
  /sr-only|visually-?hidden|screen-?reader|offscreen|a11y|icon|toggle|counter|share|advert|(^|[\s_-])ads?([\s_-]|$)/i;
/** A credit that calls the picture a file or stock photo stays, since that changes what is claimed. */
const FILE_PHOTO = /\b(file|stock|archivo|d.archives?|illustration|ilustra\w+)\b|(archiv|symbol)(bild|foto)/i;
/** With more text than this around a picture, we are in the story and no longer in the figure. */
const LONGEST_FIGURE = 2500;
const LONGEST_UNNAMED = 400;

const CREDIT_WORDS =
  "photo(?:graph)?s?|pictures?|images?|(?:photo |image )?credits?|source|illustration|fotos?|bild|quelle|fot\\.|" +
  "fuente|crédit(?: photo)?|фото|사진|写真|撮影";
const TRAILING_CREDITS = [
  new RegExp(
    `(?<=[.!?”"»)|/–—-]\\s*|\\s[(\\[]|^)[(\\[]?\\s*(?:${CREDIT_WORDS})\\s*(?::|：|by )[^:]{1,110}$`,
    "iu",
  ),
  /\(?\s*(?:©|\(c\) |Copyright ).{0,110}$/u,
  /\((?:[^()]*\b(?:AP|AFP|EPA|dpa|Reuters|REUTERS|Getty|Photo|Foto|Keystone|Shutterstock)\b[^()]*)\)\.?$/u,
];

/** @param {Element} element */
const isCaption = (element) =>
  element.matches("figcaption, caption") ||
  CAPTION.test(namesOf(element)) ||
  DESCRIPTION.test(namesOf(element));

/** Only a name's last word counts: in `caption__credit` it is "credit". @param {Element} element */
function isCredit(element) {
  const names = namesOf(element).split(/\s+/);
  const credits = names.filter((name) => CREDIT.test(name.split(new RegExp(CAPTION, "i")).at(-1) ?? ""));
  return element.matches("cite, [rel=author]") || credits.length > 0;
}

/** @param {Element} element */
const isFurniture = (element) =>
  element.matches("button, [role=button], label, time[class]") || UNSPOKEN.test(namesOf(element));

/** @param {string} text */
function withoutCredit(text) {
  for (const pattern of TRAILING_CREDITS)
    text = text.replace(pattern, (credit) => (FILE_PHOTO.test(credit) ? credit : ""));
  return tidy(text.replace(/[\s|/–—([-]+$/u, ""));
}

/** @param {Element} element */
function wordsOf(element) {
  /** A wrapper may be named for the credit and hold the caption too. @param {Element} at */
  const credit = (at) =>
    isCredit(at) && ![...at.querySelectorAll("*")].some((in_) => isCaption(in_) && !isCredit(in_));
  if (element.localName !== "figcaption" && credit(element)) return "";
  /** @param {Element} at */
  const aside = (at) => (credit(at) && !FILE_PHOTO.test(at.textContent ?? "")) || isFurniture(at);
  const text = textOf(element, (at) => aside(at) || isHidden(at)) || textOf(element, aside);
  const words = withoutCredit(text);
  return /\p{L}/u.test(words) ? words : "";
}

/** Whether a container holds some other picture, whose caption must not be taken. */
export function holdsAnother(/** @type {Element} */ container, /** @type {Element} */ picture) {
  const own = picture.getBoundingClientRect();
  const alt = picture.getAttribute("alt");
  return [...descendants(container)].some((other) => {
    if (!other.matches("img, video, canvas")) return false;
    if (other === picture || picture.contains(other) || other.closest("figcaption, button")) return false;
    if (other.parentElement === picture.parentElement && other.getAttribute("alt") === alt) return false;
    const { x, y, width, height } = other.getBoundingClientRect();
    const stacked = Math.abs(x - own.x) < 24 && Math.abs(y - own.y) < 24;
    return width >= 100 && height >= 60 && !stacked && !(alt && other.getAttribute("alt") === alt);
  });
}

/**
 * The caption that the markup ties to a picture.
 * @param {Element} picture
 */
export function figureCaption(picture) {
  const figures = [...lineage(picture)].filter((element) => element.matches("figure, [role=figure]"));
  for (const figure of figures.slice(0, 2)) {
    const captions = [...figure.querySelectorAll("figcaption")].filter(
      (at) => at.closest("figure, [role=figure]") === figure,
    );
    const text = captions.map(wordsOf).find(Boolean);
    if (text) return text;
  }
  const root = /** @type {Document} */ (picture.getRootNode());
  const described = root.getElementById?.(picture.getAttribute("aria-describedby")?.split(" ")[0] ?? "");
  return described ? wordsOf(described) : "";
}

/**
 * Looks outwards from the picture for something named as a caption.
 * @param {Element} picture @param {Element} [boundary] The search goes no further out than this.
 */
export function namedCaption(picture, boundary) {
  let container = parentOf(picture);
  for (let level = 0; container && level < 7; level++, container = parentOf(container)) {
    if (container.matches("html, body, main") || holdsAnother(container, picture)) break;
    const inside = [...(shadowOf(container) ?? container).querySelectorAll("*")];
    if (inside.length > 400 || textOf(container).length > LONGEST_FIGURE) break;
    for (const candidate of inside) {
      if (!isCaption(candidate) || candidate.contains(picture) || isFurniture(candidate)) continue;
      const figure = candidate.closest("figure");
      if (figure?.querySelector("img, video, iframe") && !figure.contains(picture)) continue;
      const text = wordsOf(candidate);
      if (text && text.length <= 1500) return text;
    }
    if (container === boundary || container.matches("article, li")) break;
  }
  return "";
}

/**
 * For pages whose class names say nothing: a short text that shares a box with the picture and follows it.
 * @param {Element} picture
 */
export function textBeneath(picture) {
  for (const [level, holder] of [...lineage(picture)].entries()) {
    const box = holder.parentElement;
    if (level > 4 || !box || holdsAnother(box, picture)) break;
    const text = textOf(box, isFurniture);
    if (!text) continue;
    if (!box.matches("div, span, figure")) break;
    if (text.length > LONGEST_UNNAMED || box.querySelector("h1, h2, h3, h4, h5, h6, li, time")) break;
    const first = [...box.children].find((child) => textOf(child, isFurniture));
    const follows = first && holder.compareDocumentPosition(first) === Node.DOCUMENT_POSITION_FOLLOWING;
    return follows && !first.closest("a") && !isFurniture(first) ? wordsOf(first) : "";
  }
  return "";
}
