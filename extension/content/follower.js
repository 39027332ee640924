// Keeps track of which element shows a check's picture, and where the user can see it.

import { ancestry, boxOf, coincide } from "./dom.js";
import { badgeSpot, seenPart } from "./exposure.js";
import { picturesOnScreen } from "./subject.js";
import { expireVeils } from "./veils.js";
import { PageWatch } from "./watch.js";

/** @import { Box } from "../lib/types.js" */
/** @import { Subject } from "./subject.js" */
/** @typedef {{element: Element, seen: Box, spot: Box}} Sighting `spot` is the badge's place. */

/** Reading a post and searching the page cost more than measuring, and are done no more often than this. */
const PAUSE_MILLISECONDS = 200;

/** @type {Set<Follower>} */
const followers = new Set();
/** @type {PageWatch | undefined} */
let watch;
let searched = 0;

function lookAtAll() {
  expireVeils(watch?.revision);
  const lost = [...followers].filter((follower) => !follower.look());
  if (lost.length && performance.now() - searched > PAUSE_MILLISECONDS) {
    searched = performance.now();
    const pictures = picturesOnScreen(lost.some(({ subject }) => subject.deep));
    for (const follower of lost) follower.search(pictures);
  }
  return [...followers].filter((follower) => follower.report()).length > 0;
}

/** Until its new file has loaded, a reused element still shows the old one. @param {Element} element */
const isLoading = (element) => /** @type {HTMLImageElement} */ (element).complete === false;

export class Follower {
  /** @type {Sighting | undefined} */
  sighting;
  #badge;
  #changed;
  #reported = "";
  /** Whether `element` held the picture at the last look. */
  #held = true;
  /** @type {WeakMap<Element, {revision: number, time: number, same: boolean}>} */
  #readings = new WeakMap();

  /**
   * @param {Subject} subject @param {Element} element
   * @param {{width: number, height: number}} badge @param {() => void} changed
   */
  constructor(subject, element, badge, changed) {
    this.subject = subject;
    this.element = element;
    this.#badge = badge;
    this.#changed = changed;
    watch ??= new PageWatch(lookAtAll);
    followers.add(this);
    this.#watchAround(element);
    this.look();
  }

  /** Whether this one is on an element, in the place that another would take. @param {Follower} other */
  shares(other, element = other.element) {
    if (other === this || this.element !== element || !this.#held) return false;
    const boxes = [this, other].map(({ subject }) => boxOf(element, subject.partOf(element)));
    return coincide(boxes[0], boxes[1]) && this.subject.isPost(element);
  }

  /** Measures the element that last had the picture. Returns whether the picture is in sight there. */
  look() {
    const { element } = this;
    this.#held = this.subject.isPicture(element) && (this.#held || !isLoading(element));
    this.sighting = this.#held ? this.#sight(element) : undefined;
    return Boolean(this.sighting);
  }

  /** Looks for the picture in a new row or a lightbox. @param {ReturnType<typeof picturesOnScreen>} pictures */
  search(pictures) {
    for (const { element, names } of pictures) {
      if (element === this.element || !this.subject.isPicture(element, names) || isLoading(element)) continue;
      if ([...followers].some((other) => other.shares(this, element))) continue;
      this.#watchAround(element);
      this.sighting = this.#sight(element);
      if (!this.sighting) continue;
      [this.element, this.#held] = [element, true];
      return;
    }
  }

  /** Tells the owner, and returns whether the picture has moved. */
  report() {
    const before = this.#reported;
    this.#reported = JSON.stringify(this.sighting?.seen) ?? "";
    this.#changed();
    return this.#reported !== before;
  }

  stop() {
    followers.delete(this);
    if (followers.size) return;
    watch?.stop();
    watch = undefined;
  }

  /** @param {Element} element @returns {Sighting | undefined} */
  #sight(element) {
    const seen = seenPart(element, this.subject.partOf(element));
    const spot = seen && badgeSpot(element, seen, this.#badge);
    return spot && this.#isPost(element) ? { element, seen, spot } : undefined;
  }

  /** A badge is put up only on a fresh reading, and may stay for a moment on an old one. @param {Element} element */
  #isPost(element) {
    const [revision, time] = [watch?.revision ?? 0, performance.now()];
    const last = this.#readings.get(element);
    const recent = last && time - last.time < PAUSE_MILLISECONDS;
    if (last && (last.revision === revision || (recent && (!last.same || this.#reported)))) return last.same;
    const same = this.subject.isPost(element);
    this.#readings.set(element, { revision, time, same });
    return same;
  }

  /** @param {Element} element */
  #watchAround(element) {
    for (const at of ancestry(element)) watch?.include(at.getRootNode());
  }
}
