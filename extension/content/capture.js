// Getting a picture's bytes in the browser, where the user's login holds: the file if it can be had, then a
// drawing of it. Failing both, the caller takes a screenshot.

import { fetchPicture, toDataUrl } from "../lib/bytes.js";
import { styleOf } from "./dom.js";

/** @typedef {{picture?: string, how: string, url?: string}} Capture */
/** @typedef {(url: string) => Promise<string | undefined>} Download Fetches in the background script. */

const LAZY = ["data-src", "data-lazy-src", "data-original", "data-lazy", "data-srcset", "data-lazy-srcset"];
const LONGEST_SIDE = 3072;
const SVG_STYLES = (
  "fill fill-opacity fill-rule stroke stroke-width stroke-opacity stroke-dasharray opacity display visibility " +
  "color stop-color font-family font-size font-weight font-style text-anchor dominant-baseline"
).split(" ");

/** The address of an element's CSS picture. @param {Element} element */
export function backgroundOf(element) {
  for (const pseudo of [undefined, "::before", "::after"]) {
    const style = styleOf(element, pseudo);
    if (pseudo && style.content === "none") continue;
    const address = /url\("((?:[^"\\]|\\.)+)"\)/.exec(style.backgroundImage)?.[1];
    if (address) return address.replace(/\\(.)/g, "$1");
  }
  return undefined;
}

/** The addresses by which the browser's menu may name an element. @param {Element} element */
export function addressesOf(element) {
  if (element.localName === "image") return [linkOf(element)];
  if (!element.matches("img, video, input[type=image]")) return [];
  const { currentSrc, src, poster } = /** @type {HTMLVideoElement} */ (element);
  return [currentSrc, src, poster];
}

/** @param {Element} image An SVG `image`. */
const linkOf = (image) => URL.parse(/** @type {SVGImageElement} */ (image).href.baseVal, image.baseURI)?.href;

/** The real address of a picture that still shows its placeholder. @param {HTMLImageElement} image */
function lazyAddress(image) {
  const waiting = image.naturalWidth < 64 || image.currentSrc.startsWith("data:");
  const name = waiting && LAZY.find((attribute) => image.getAttribute(attribute));
  if (!name) return undefined;
  const value = image.getAttribute(name)?.trim() ?? "";
  const address = name.endsWith("srcset") ? (value.split(/,\s+/).at(-1) ?? "").split(/\s/)[0] : value;
  return URL.parse(address, image.baseURI)?.href;
}

/** The files that an element shows or is about to: one picture, perhaps in several sizes. @param {Element} element */
export function filesOf(element) {
  if (element.localName === "iframe") return [/** @type {HTMLIFrameElement} */ (element).src].filter(Boolean);
  if (element.localName !== "img") {
    return [...addressesOf(element), backgroundOf(element)].flatMap((address) => address || []);
  }
  const image = /** @type {HTMLImageElement} */ (element);
  const lazy = lazyAddress(image);
  if (lazy) return [lazy];
  const sources = image.parentElement?.matches("picture") ? [...image.parentElement.children] : [image];
  const sizes = sources
    .flatMap((source) => source.getAttribute("srcset")?.split(/(?<=\s[\d.]+[wx]),|,\s/) ?? [])
    .flatMap((entry) => (entry.trim() && URL.parse(entry.trim().split(/\s/)[0], image.baseURI)?.href) || []);
  // Beside a list of sizes, `src` may be a placeholder that every picture has.
  return sizes.length ? sizes : [image.src].filter(Boolean);
}

/** Whether this is a see-through dot, stretched over the real picture. @param {Element} element */
export function isSpacer(element) {
  const image = /** @type {HTMLImageElement} */ (element);
  return (
    element.localName === "img" && image.naturalWidth > 0 && image.naturalWidth <= 4 && !lazyAddress(image)
  );
}

/** @param {Element} element @param {Download} download @returns {Promise<Capture>} */
export async function capture(element, download) {
  if (element.localName === "img" && !isSpacer(element)) {
    const image = /** @type {HTMLImageElement} */ (element);
    const lazy = lazyAddress(image);
    return fromAddress(lazy ?? (image.currentSrc || image.src), download, lazy ? undefined : image);
  }
  if (element.localName === "video") {
    const video = /** @type {HTMLVideoElement} */ (element);
    const showsPoster =
      video.poster && (video.readyState < 2 || (video.played.length === 0 && !video.currentTime));
    if (!showsPoster) return { picture: draw(video, video.videoWidth, video.videoHeight), how: "frame" };
    return { ...(await fromAddress(video.poster, download)), how: "poster" };
  }
  if (element.localName === "canvas") {
    const canvas = /** @type {HTMLCanvasElement} */ (element);
    return { picture: draw(canvas, canvas.width, canvas.height), how: "canvas" };
  }
  if (element.localName === "svg") return fromSvg(element, download);
  const url = addressesOf(element).find(Boolean) ?? backgroundOf(element);
  return url ? fromAddress(url, download) : { how: "screenshot" };
}

/**
 * @param {string} url @param {Download} download
 * @param {HTMLImageElement} [shown] The element that has it loaded.
 * @returns {Promise<Capture>}
 */
async function fromAddress(url, download, shown) {
  const file = await fetchPicture(url, "same-origin");
  const picture = file ? await toDataUrl(file) : /^https?:/.test(url) && (await download(url));
  if (picture) return { picture, url, how: "file" };
  const image = shown ?? (await load(url));
  if (!image?.naturalWidth) return { url, how: "drawing" };
  // A vector picture's own size means little, so a small one is drawn as large as it is shown.
  const scale = Math.max(1, image.width / image.naturalWidth);
  return {
    picture: draw(image, image.naturalWidth * scale, image.naturalHeight * scale),
    url,
    how: "drawing",
  };
}

/** @param {string} url @returns {Promise<HTMLImageElement | undefined>} */
function load(url) {
  return new Promise((resolve) => {
    const image = new Image();
    image.onload = () => resolve(image);
    image.onerror = () => resolve(undefined);
    setTimeout(resolve, 10_000, undefined);
    image.src = url;
  });
}

/** @param {Element} svg @param {Download} download @returns {Promise<Capture>} */
async function fromSvg(svg, download) {
  const [photo, ...others] = svg.querySelectorAll("image");
  const url = photo && !others.length && !svg.querySelector("text") && linkOf(photo);
  if (url) return fromAddress(url, download);
  // A copy would lose whatever it takes from outside itself.
  if (svg.querySelector("image, use, foreignObject")) return { how: "screenshot" };
  const copy = /** @type {SVGElement} */ (svg.cloneNode(true));
  const copies = [copy, ...copy.querySelectorAll("*")];
  for (const [index, original] of [svg, ...svg.querySelectorAll("*")].entries()) {
    const style = styleOf(original);
    const target = /** @type {SVGElement} */ (copies[index]).style;
    for (const name of SVG_STYLES) target?.setProperty(name, style.getPropertyValue(name));
  }
  const { width, height } = svg.getBoundingClientRect();
  Object.assign(copy.style, { width: `${width}px`, height: `${height}px` });
  copy.setAttribute("width", String(width));
  copy.setAttribute("height", String(height));
  const image = await load(
    `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(copy))}`,
  );
  return { picture: image && draw(image, width * 2, height * 2), how: "drawing" };
}

/**
 * A data address of what an element shows, unless it is another site's or comes out blank, as WebGL and
 * protected video do.
 * @param {CanvasImageSource} source @param {number} width @param {number} height
 */
function draw(source, width, height) {
  const scale = Math.min(1, LONGEST_SIDE / Math.max(width, height));
  const canvas = document.createElement("canvas");
  [canvas.width, canvas.height] = [Math.round(width * scale), Math.round(height * scale)];
  const context = canvas.getContext("2d");
  if (!context || !canvas.width || !canvas.height) return undefined;
  try {
    context.drawImage(source, 0, 0, canvas.width, canvas.height);
    const picture = canvas.toDataURL();
    for (const blank of ["transparent", "black"]) {
      context.clearRect(0, 0, canvas.width, canvas.height);
      context.fillStyle = blank;
      context.fillRect(0, 0, canvas.width, canvas.height);
      if (picture === canvas.toDataURL()) return undefined;
    }
    return picture;
  } catch {
    return undefined;
  }
}
