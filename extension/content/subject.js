// What a check is about: one picture under one post's words. An element only shows it for a while, since
// feeds reuse their rows and build them anew. The same picture under other words is another claim.

import { readClaim } from "./caption.js";
import { filesOf } from "./capture.js";
import { area, boxOf, clip, descendants, viewport } from "./dom.js";
import { identity } from "./lightbox.js";

/** @import { Box, Fields } from "../lib/types.js" */
/** @typedef {{words: string, cut: boolean, link?: string}} Post */

const PICTURES = "img, video, iframe, [style*='url(']";
const ELLIPSIS = /\s*(…|\.\.\.)$/;

/** Sites ask for another size of a picture when its box changes. @param {Element} element */
const namesOf = (element) =>
  filesOf(element).map((file) => (file.startsWith("http") ? identity(file) : file));

/** Where the words are unclear, all the candidates together stand for them. @param {Fields} fields @returns {Post} */
function postIn({ caption, caption_cut: cut, page_url: page, choices }) {
  return {
    words: choices?.map((choice) => choice.caption).join("\n") ?? caption.replace(ELLIPSIS, ""),
    cut: Boolean(cut) || ELLIPSIS.test(caption),
    link: page === document.URL ? undefined : page,
  };
}

/** Whether one post is the other after "Show more". @param {Post} short @param {Post} long */
const opensInto = (short, long) => short.cut && long.words.startsWith(short.words);

/** The page's address. A fragment counts only where it is a route. */
const route = () => location.href.replace(/#(?![!/]).*/, "");

/** Each picture on the screen, with its names. @param {boolean} deep Also in shadow roots and frames. */
export function picturesOnScreen(deep) {
  const all = deep
    ? [...descendants(document)].filter((element) => element.matches(PICTURES))
    : [...document.querySelectorAll(PICTURES)];
  const screen = viewport();
  return all
    .filter((element) => area(clip(boxOf(element), screen)) > 0)
    .map((element) => ({ element, names: namesOf(element) }));
}

export class Subject {
  #first;
  #part;
  #width;
  #names;
  #posts;
  #route = route();

  /** @param {import("./main.js").Anchor} anchor As it is at the moment that the user chooses it. */
  constructor({ element, part }) {
    this.#first = new WeakRef(element);
    this.#part = part;
    this.#width = element.matches("iframe, frame") ? 0 : boxOf(element).width;
    this.#names = new Set(namesOf(element));
    this.#posts = [postIn(readClaim(element, ""))];
    /** Whether a search for it must go into shadow roots and frames. */
    this.deep = element.getRootNode() !== document;
  }

  /** The region that was checked, which grows with its picture. @param {Element} element @returns {Box | undefined} */
  partOf(element) {
    if (!this.#part || !this.#names.size || !this.#width) return this.#part;
    const scale = boxOf(element).width / this.#width;
    const { x, y, width, height } = this.#part;
    return { x: x * scale, y: y * scale, width: width * scale, height: height * scale };
  }

  /** Whether an element holds this picture. Cheap enough for every frame. @param {Element} element */
  isPicture(element, names = namesOf(element)) {
    // Without a file or words to know it by, nothing says that another page means the same.
    if (!element.isConnected || (!(this.#names.size && this.#posts[0].words) && route() !== this.#route))
      return false;
    return this.#names.size ? names.some((name) => this.#names.has(name)) : element === this.#first.deref();
  }

  /** Whether the post around an element is this one. @param {Element} element */
  isPost(element) {
    const now = postIn(readClaim(element, ""));
    return this.#posts.some((then) => {
      if (then.link && now.link) {
        if (then.link !== now.link) return false;
        // A post keeps its address when its words are translated. A frame's address is that of all in it.
        if (element === this.#first.deref() && now.link !== element.ownerDocument.URL) return true;
      }
      return then.words === now.words || opensInto(then, now) || opensInto(now, then);
    });
  }

  /** Takes note of the post that the user says is meant, as for a lightbox. @param {Fields} fields */
  pickedAs(fields) {
    this.#posts.push(postIn(fields));
  }
}
