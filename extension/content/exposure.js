// How much of a picture the user can see: inside the boxes that scroll it, and under whatever lies over it.

import { backgroundOf, filesOf, isSpacer } from "./capture.js";
import { ancestry, area, boxOf, clip, frameOf, parentOf, stackAt, styleOf, viewport } from "./dom.js";
import { isOurs, openDialog } from "./layer.js";
import { alphaOf, veilOf } from "./paint.js";
import { paintsOver } from "./stacking.js";
import { veilsAround } from "./veils.js";

/** @import { Box } from "../lib/types.js" */

const INSET = 8;
/** A picture's own shading, links and controls hide it only if they are solid. Anything else need only tint it. */
const SOLID = 0.9;
const TINT = 0.15;
const MOST_ROWS = 5;

/** @param {Element[]} elements */
const opacityOf = (elements) => elements.reduce((product, at) => product * Number(styleOf(at).opacity), 1);

/** @param {Element} element */
function isDrawn(element) {
  if (!element.checkVisibility({ visibilityProperty: true })) return false;
  // Social sites draw a picture as a background, and lay an unseen twin over it.
  const twinned =
    styleOf(element).opacity === "0" &&
    [...(element.parentElement?.children ?? [])].some(
      (other) => other !== element && filesOf(element).includes(backgroundOf(other) ?? ""),
    );
  return opacityOf(ancestry(element).slice(twinned ? 1 : 0)) > TINT;
}

/** The next box out that can cut an element off. @param {Element} element */
function holderOf(element) {
  const { position } = styleOf(element);
  const { offsetParent = parentOf(element) } = /** @type {HTMLElement} */ (element);
  const holder = position === "fixed" ? null : position === "absolute" ? offsetParent : parentOf(element);
  return holder ?? frameOf(element);
}

/** What is left of an element, or a part of it, on the screen. @param {Element} element @param {Box} [part] */
export function seenPart(element, part) {
  let box = clip(boxOf(element, part), viewport());
  if (!area(box) || !isDrawn(element)) return undefined;
  for (let holder = holderOf(element); holder; holder = holderOf(holder)) {
    const { overflowX, overflowY, display } = styleOf(holder);
    const { documentElement: root, body } = holder.ownerDocument;
    // The root's overflow is the window's, and so is the body's unless the root has its own.
    if (holder === root || (holder === body && styleOf(root).overflow === "visible")) continue;
    if (display === "contents" || (display === "inline" && !holder.matches("iframe"))) continue;
    const inside = clip(box, boxOf(holder));
    if (overflowX !== "visible") box = { ...box, x: inside.x, width: inside.width };
    if (overflowY !== "visible") box = { ...box, y: inside.y, height: inside.height };
  }
  return area(box) ? box : undefined;
}

/** How far an element's own paint hides what is under it, from 0 to 1. @param {Element} element */
function paintOf(element) {
  const { backgroundColor, backgroundImage, backdropFilter } = styleOf(element);
  const isPicture = element.localName === "img" ? !isSpacer(element) : backgroundImage.includes("url(");
  if (isPicture || backdropFilter !== "none") return 1;
  const seeThrough = backgroundImage !== "none" || element.matches("video, canvas, iframe");
  return Math.max(alphaOf(backgroundColor), seeThrough ? 0.5 : 0);
}

/** @param {CSSStyleDeclaration} style */
const isFloating = ({ position }) => position === "fixed" || position === "sticky";

/**
 * Whether a box that lies over a picture hides it.
 * @param {Element} picture @param {Box} box @param {number} paint From 0 to 1.
 * @param {boolean} floats It stays put as the page scrolls, and so is not the picture's own.
 */
function hides(picture, box, paint, floats) {
  const own = !floats && area(clip(box, boxOf(picture))) > area(box) / 2;
  return paint >= (own ? SOLID : TINT);
}

/** The box of what hides a picture at a point. @param {Element} picture @param {number} x @param {number} y */
function coverAt(picture, x, y) {
  const around = new Set(ancestry(picture));
  const stack = stackAt(x, y).filter((element) => !isOurs(element));
  for (const element of stack) {
    if (around.has(element)) break;
    const chain = ancestry(element);
    const apart = chain.filter((at) => !around.has(at));
    const floats = apart.some((at) => isFloating(styleOf(at)));
    // Hit testing passes over an inert picture, and then what it finds may as well lie beneath.
    if (!floats && (chain.includes(picture) || !stack.includes(picture))) continue;
    const box = boxOf(element);
    if (hides(picture, box, paintOf(element) * opacityOf(apart), floats)) return box;
  }
  return undefined;
}

/** Where a picture is hidden by what hit testing cannot find. @param {Element} picture @param {Box} seen */
function clickThroughCovers(picture, seen) {
  const around = new Set(ancestry(picture));
  return veilsAround(picture).flatMap((veil) => {
    const { element, pseudo } = veil;
    const box = pseudo ? fixedBox(element, pseudo) : boxOf(element);
    if (!area(clip(box, seen)) || (!pseudo && around.has(element))) return [];
    const style = styleOf(element, pseudo);
    const apart = ancestry(element).filter((at) => !around.has(at));
    const floats = [style, ...apart.map((at) => styleOf(at))].some(isFloating);
    const paint = veilOf(style) * opacityOf(apart) * (pseudo ? Number(style.opacity) : 1);
    if (!hides(picture, box, paint, floats) || !paintsOver(veil, picture)) return [];
    return (pseudo ? box : seenPart(element)) ?? [];
  });
}

/** Where a pseudo-element with a fixed position is. @param {Element} element @param {string} pseudo @returns {Box} */
function fixedBox(element, pseudo) {
  const { left, top, width, height, transform, display } = styleOf(element, pseudo);
  const [x, y, across, down] = [left, top, width, height].map((length) => parseFloat(length) || 0);
  const known = transform === "none" && display !== "none";
  const box = { x, y, width: known ? across : 0, height: down };
  const frame = frameOf(element);
  return frame ? boxOf(frame, box) : box;
}

/**
 * The highest corner of a picture that nothing covers. On a narrow picture the badge narrows.
 * @param {Element} picture @param {Box} seen @param {{width: number, height: number}} badge
 * @returns {Box | undefined}
 */
export function badgeSpot(picture, seen, badge) {
  const dialog = openDialog();
  if (dialog && !ancestry(picture).includes(dialog)) return undefined;
  const { height } = badge;
  const room = seen.width - 2 * INSET;
  if (room < height) return undefined;
  const width = room < badge.width * 0.75 ? height : Math.min(room, badge.width);
  const veiled = clickThroughCovers(picture, seen);
  let y = seen.y + INSET;
  for (let row = 0; row < MOST_ROWS && y + height <= seen.y + seen.height; row++) {
    const bottoms = [];
    for (const x of [seen.x + INSET, seen.x + seen.width - INSET - width]) {
      const covers = [x + 1, x + width - 1]
        .flatMap((across) => [y + 1, y + height - 1].map((down) => coverAt(picture, across, down)))
        .flatMap((cover) => cover ?? [])
        .concat(veiled.filter((cover) => area(clip(cover, { x, y, width, height }))));
      if (!covers.length) return { x, y, width, height };
      bottoms.push(Math.max(...covers.map((box) => box.y + box.height)));
    }
    y = Math.min(...bottoms) + INSET;
  }
  return undefined;
}
