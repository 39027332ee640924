// A lightbox lies outside the post that it was opened from. This finds the way back.

import { dropParameters } from "./addresses.js";
import { addressesOf, backgroundOf } from "./capture.js";
import { area, boxOf, clip, closest, descendants, holds, lineage, styleOf, viewport } from "./dom.js";

const DIALOG = "dialog, [role=dialog], [aria-modal=true]";
const SIZES = /\b(thumb(nail)?s?|small|medium|large|full(size)?|orig(inal)?|preview|\d+x\d+)\b/g;
const SIZE_NAMES = /^(w|h|width|height|size|resize|dpr|format|quality)$/i;
const LEAST_SIDE = 72;

/** The layer over the page that holds a picture. @param {Element} picture */
export function lightboxOf(picture) {
  const covers = (/** @type {Element} */ at) =>
    styleOf(at).position === "fixed" && area(clip(boxOf(at), viewport())) > 0.8 * area(viewport());
  return (
    closest(picture, DIALOG) ??
    [...lineage(picture)].findLast((at) => !at.matches("html, body") && covers(at))
  );
}

/** What stays the same in a picture's address at every size. @param {string} address */
export function identity(address) {
  const url = URL.parse(address);
  if (!url || !/^https?:$/.test(url.protocol)) return address;
  const path = url.pathname
    .replace(/[.@:]\w+$/, "")
    .replaceAll("_", "-")
    .replace(SIZES, "")
    .replace(/-+(?=\/|$)/g, "");
  const name =
    path
      .split("/")
      .at(-1)
      ?.replace(/.*-v0-/, "") ?? "";
  const isScript = /\.(php|aspx?|ashx|cgi)$/.test(url.pathname);
  if (!isScript && name.length >= 10 && /\d|[a-z][A-Z]/.test(name)) return name;
  dropParameters(url, (key, value) => SIZE_NAMES.test(key) || !value.replace(SIZES, ""));
  return path.replace(/\/+/g, "/") + url.search;
}

/** @param {Element} picture */
function identitiesOf(picture) {
  const link = /** @type {HTMLAnchorElement | undefined} */ (closest(picture, "a[href]"));
  const addresses = [...addressesOf(picture), backgroundOf(picture), link?.href];
  return addresses.flatMap((address) => (address ? identity(address) : []));
}

/** The pictures in the page behind a lightbox. @param {Element} lightbox */
function picturesBehind(lightbox) {
  return [...descendants(lightbox.ownerDocument)].filter((element) => {
    if (!element.matches("img, video, [style*='url(']") || holds(lightbox, element)) return false;
    const { width, height } = element.getBoundingClientRect();
    return width >= LEAST_SIDE && height >= LEAST_SIDE;
  });
}

/**
 * The pictures that a lightbox may have been opened from. `same` says that they are its picture, or link to
 * the address that it has given the page. Otherwise they are merely on the screen behind it.
 * @param {Element} picture @param {Element} lightbox
 */
export function originsOf(picture, lightbox) {
  const behind = picturesBehind(lightbox);
  const own = identitiesOf(picture);
  const twins = behind.filter((other) => identitiesOf(other).some((it) => own.includes(it)));
  const here = identity(picture.ownerDocument.URL);
  const opened = (twins.length ? twins : behind).filter((other) => {
    const link = /** @type {HTMLAnchorElement | undefined} */ (closest(other, "a[href]"));
    return link && !link.getAttribute("href")?.startsWith("#") && identity(link.href) === here;
  });
  const same = opened.length ? opened : twins;
  if (same.length) return { pictures: same, same: true };
  return { pictures: behind.filter((other) => area(clip(boxOf(other), viewport())) > 0), same: false };
}
