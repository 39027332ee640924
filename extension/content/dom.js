// Walking and measuring a page, through shadow roots and same-origin frames. Elements of another frame
// fail `instanceof`, so kinds are told apart by name.

/** @import { Box } from "../lib/types.js" */

/** An element's shadow root, even a closed one. @param {Element} element @returns {ShadowRoot | null} */
export function shadowOf(element) {
  if (element.shadowRoot || !/-|^(div|span|article|section)$/.test(element.localName))
    return element.shadowRoot;
  if ("openOrClosedShadowRoot" in element)
    return /** @type {ShadowRoot | null} */ (element.openOrClosedShadowRoot);
  return globalThis.chrome?.dom?.openOrClosedShadowRoot(/** @type {HTMLElement} */ (element)) ?? null;
}

/** A frame's document, unless it is another site's. @param {Element} element */
export const frameDocument = (element) =>
  /** @type {HTMLIFrameElement} */ (element).contentDocument ?? undefined;

/** @param {Element} element */
export const isFrame = (element) => element.matches("iframe, frame");

/** @param {Element} element @param {string} [pseudo] */
export const styleOf = (element, pseudo) =>
  (element.ownerDocument.defaultView ?? window).getComputedStyle(element, pseudo);

/** The size of an element's letters. @param {Element} element */
export const sizeOf = (element) => parseFloat(styleOf(element).fontSize);

/** @param {Element} element @returns {Element | null} */
export const parentOf = (element) =>
  element.assignedSlot ??
  element.parentElement ??
  /** @type {ShadowRoot | null} */ (element.parentNode)?.host ??
  null;

/** The element, then each one around it. @param {Element} element */
export function* lineage(element) {
  for (let at = /** @type {Element | null} */ (element); at; at = parentOf(at)) yield at;
}

/** @param {Element} element */
export const frameOf = ({ ownerDocument: page }) =>
  page === document ? null : page.defaultView?.frameElement;

/** The element and each one around it, through frames too. @param {Element} element @returns {Element[]} */
export function ancestry(element) {
  const frame = frameOf(element);
  return [...lineage(element), ...(frame ? ancestry(frame) : [])];
}

/** @param {Element} element @param {string} selector */
export const closest = (element, selector) => [...lineage(element)].find((at) => at.matches(selector));

/** Whether one element is another, or lies around it. @param {Element} outer @param {Element} inner */
export const holds = (outer, inner) =>
  outer.contains(inner) ||
  (outer.getRootNode() !== inner.getRootNode() && [...lineage(inner)].includes(outer));

/** The element, then each one around it, short of `outer`. @param {Element} element @param {Element} outer */
export function* upTo(element, outer) {
  for (const at of lineage(element)) {
    if (at === outer) return;
    yield at;
  }
}

/** Whether an element starts before another, as they are drawn. @param {Element} element @param {Element} other */
export function isBefore(element, other) {
  if (element.getRootNode() !== other.getRootNode()) {
    const [ours, theirs] = [element, other].map((at) => [...lineage(at)].reverse());
    const fork = ours.findIndex((at, depth) => at !== theirs[depth]);
    if (fork < 0 || !theirs[fork]) return fork < 0;
    [element, other] = [ours[fork], theirs[fork]];
  }
  return Boolean(element.compareDocumentPosition(other) & Node.DOCUMENT_POSITION_FOLLOWING);
}

/** Whether two elements stand side by side. @param {Element} element @param {Element} other */
export function inOneRow(element, other) {
  const [a, b] = [element, other].map((at) => at.getBoundingClientRect());
  return element !== other && a.top < b.bottom - 2 && b.top < a.bottom - 2;
}

/** The words that a page's authors gave an element. @param {Element} element */
export const namesOf = (element) =>
  ["class", "id", "itemprop", "slot", "data-testid", "data-e2e", "data-component"]
    .map((name) => element.getAttribute(name) ?? "")
    .join(" ") + (element.localName.includes("-") ? ` ${element.localName}` : "");

/** @param {ParentNode} root @returns {Generator<Element>} */
export function* descendants(root) {
  for (const element of root.querySelectorAll("*")) {
    yield element;
    const inner = isFrame(element) ? frameDocument(element) : shadowOf(element);
    if (inner) yield* descendants(inner);
  }
}

/** @returns {Box} */
export function viewport() {
  const root = document.compatMode === "CSS1Compat" ? document.documentElement : document.body;
  return { x: 0, y: 0, width: root?.clientWidth || innerWidth, height: root?.clientHeight || innerHeight };
}

/**
 * Where an element, or a part of it, is in this script's window.
 * @param {Element} element @param {Box} [part] @returns {Box}
 */
export function boxOf(element, part) {
  let { x, y, width, height } = element.getBoundingClientRect();
  if (part) {
    [x, y] = [x + element.clientLeft + part.x, y + element.clientTop + part.y];
    ({ width, height } = part);
  }
  const frame = element.ownerDocument === document ? null : element.ownerDocument.defaultView?.frameElement;
  return frame ? boxOf(frame, { x, y, width, height }) : { x, y, width, height };
}

/** @param {Box} a @param {Box} b @returns {Box} */
export function clip(a, b) {
  const [x, y] = [Math.max(a.x, b.x), Math.max(a.y, b.y)];
  const width = Math.max(0, Math.min(a.x + a.width, b.x + b.width) - x);
  return { x, y, width, height: Math.max(0, Math.min(a.y + a.height, b.y + b.height) - y) };
}

/** @param {Box} box */
export const area = ({ width, height }) => width * height;

/** @param {Box} box @returns {[number, number]} */
export const centre = ({ x, y, width, height }) => [x + width / 2, y + height / 2];

/** Whether two boxes are mostly the same patch of the screen. @param {Box} a @param {Box} b */
export const coincide = (a, b) => area(clip(a, b)) > 0.5 * Math.max(area(a), area(b));

/**
 * Everything at a point of this script's window, topmost first.
 * @param {number} x @param {number} y @param {Document | ShadowRoot} [root] @returns {Element[]}
 */
export function stackAt(x, y, root = document) {
  const frame =
    (root.ownerDocument ?? root) === document ? null : (root.ownerDocument ?? root).defaultView?.frameElement;
  const corner = frame ? boxOf(frame, { x: 0, y: 0, width: 0, height: 0 }) : { x: 0, y: 0 };
  const here = root.elementsFromPoint(x - corner.x, y - corner.y).filter((at) => at.getRootNode() === root);
  return here.flatMap((element) => {
    const inner = isFrame(element) ? frameDocument(element) : shadowOf(element);
    return inner ? [...stackAt(x, y, inner), element] : [element];
  });
}
