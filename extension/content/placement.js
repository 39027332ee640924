// The panel's place on the screen: beside the picture and its words, and over neither where there is room.

import { area, boxOf, clip, descendants, lineage, shadowOf } from "./dom.js";
import { tidy } from "./text.js";

/** @import { Box } from "../lib/types.js" */

const LARGEST = { width: 420, height: 860 };
const SMALLEST = { width: 280, height: 220 };
const GAP = 12;
const LONGEST_SEARCH = 200_000;

/**
 * The text nodes nearest to a picture that spell out a caption. Alt text has none.
 * @param {Element} picture @param {string} caption @returns {Node[]}
 */
export function nodesSaying(picture, caption) {
  for (const holder of caption ? lineage(picture) : []) {
    if ((holder.textContent?.length ?? 0) > LONGEST_SEARCH) break;
    const shadow = shadowOf(holder);
    const nodes = [holder, ...descendants(holder), ...(shadow ? descendants(shadow) : [])]
      .flatMap((element) => [...element.childNodes])
      .filter((node) => {
        const text = node.nodeType === Node.TEXT_NODE ? tidy(node.nodeValue ?? "") : "";
        return text.length > 2 && (caption.includes(text) || text.includes(caption));
      });
    const length = nodes.reduce((sum, node) => sum + tidy(node.nodeValue ?? "").length, 0);
    if (length >= Math.min(caption.length / 2, 60)) return nodes;
  }
  return [];
}

/** Where a text node's letters are. @param {Node} node @returns {Box[]} */
export function boxesOfText(node) {
  if (!node.isConnected || !node.ownerDocument) return [];
  const range = node.ownerDocument.createRange();
  range.selectNodeContents(node);
  const { x, y, width, height } = range.getBoundingClientRect();
  const frame = node.ownerDocument === document ? null : node.ownerDocument.defaultView?.frameElement;
  return [frame ? boxOf(frame, { x, y, width, height }) : { x, y, width, height }];
}

/** @param {Box} box @param {number} margin @returns {Box} */
const grown = ({ x, y, width, height }, margin) => ({
  x: x - margin,
  y: y - margin,
  width: width + 2 * margin,
  height: height + 2 * margin,
});

/** @param {Box[]} boxes @returns {Box} */
function union(boxes) {
  const [x, y] = [Math.min(...boxes.map((box) => box.x)), Math.min(...boxes.map((box) => box.y))];
  const right = Math.max(...boxes.map((box) => box.x + box.width));
  return { x, y, width: right - x, height: Math.max(...boxes.map((box) => box.y + box.height)) - y };
}

/** What is left of a room on each side of an obstacle. @param {Box} room @param {Box} obstacle @returns {Box[]} */
function around(room, obstacle) {
  const taken = clip(room, grown(obstacle, GAP));
  if (!area(taken)) return [room];
  const [right, bottom] = [taken.x + taken.width, taken.y + taken.height];
  return [
    { ...room, x: right, width: room.x + room.width - right },
    { ...room, width: taken.x - room.x },
    { ...room, y: bottom, height: room.y + room.height - bottom },
    { ...room, height: taken.y - room.y },
  ];
}

/**
 * The room that holds most of a panel. It goes by the largest panel, so that a growing report stays where it is.
 * @param {Box} screen @param {Box[]} obstacles
 */
function bestRoom(screen, obstacles) {
  /** @param {Box} room */
  const use = (room) => Math.min(room.width, LARGEST.width) * Math.min(room.height, LARGEST.height);
  return obstacles
    .reduce((rooms, obstacle) => rooms.flatMap((room) => around(room, obstacle)), [screen])
    .filter(
      ({ width, height }) => width >= Math.min(SMALLEST.width, screen.width) && height >= SMALLEST.height,
    )
    .sort((a, b) => use(b) - use(a))
    .at(0);
}

/**
 * @param {Box} picture @param {Box[]} words @param {Box} window @param {number} wanted The report's height.
 * @returns {Box}
 */
export function panelPlace(picture, words, window, wanted) {
  const screen = grown(window, -GAP);
  const seen = words.map((box) => clip(box, window)).filter(area);
  const sheet = Math.min(screen.height, Math.max(2 * SMALLEST.height, screen.height / 2));
  const width = Math.min(LARGEST.width, screen.width);
  const room = (seen.length ? bestRoom(screen, [picture, union(seen)]) : undefined) ??
    bestRoom(screen, [picture]) ??
      // With no room anywhere it takes the corner farthest from the badge.
      { x: GAP + screen.width - width, y: GAP + screen.height - sheet, width, height: sheet };
  const size = {
    width: Math.floor(Math.min(LARGEST.width, room.width)),
    height: Math.floor(Math.min(wanted, LARGEST.height, room.height)),
  };
  /** @param {number} value @param {number} least @param {number} slack */
  const within = (value, least, slack) => Math.round(Math.max(least, Math.min(value, least + slack)));
  return {
    x: within(picture.x, room.x, room.width - size.width),
    y: within(picture.y, room.y, room.height - size.height),
    ...size,
  };
}
