// A post's own address, which says more than that of the feed.

import { closest, holds } from "./dom.js";
import { countWords } from "./lines.js";
import { PERMALINK } from "./prose.js";
import { tidy } from "./text.js";

/** @import { Passages } from "./passages.js" */
/** @import { Site, Value } from "./sites.js" */

const FILE = /\.(jpe?g|png|webp|gif|avif|mp4)\b/i;

/** @param {URL} url @param {(name: string, value: string) => boolean} unwanted */
export function dropParameters(url, unwanted) {
  /** @type {string[]} */
  const names = [];
  // Firefox lets no content script iterate over them.
  url.searchParams.forEach((value, name) => unwanted(name, value) && names.push(name));
  for (const name of names) url.searchParams.delete(name);
}

/**
 * What the post's stamp links to, what its site's rule gives, or its one link that looks like a post's.
 * @param {Element} post @param {Passages} passages @param {Element} picture @param {Site} [site]
 */
export function addressOfPost(post, passages, picture, site) {
  /** @param {Element | null | undefined} link */
  const address = (link) => checked(link?.getAttribute("href"), post, site);
  const stamped = passages.stamps.map(({ element }) =>
    address(closest(element, "a[href]") ?? element.querySelector("a[href]")),
  );
  const direct = stamped.find((url) => url && PERMALINK.test(url)) ?? stamped.find(Boolean);
  const known = direct ?? (site && addressByRule(post, site));
  if (known) return known;
  const inText = (/** @type {Element} */ link) =>
    passages.own.some(({ element, text }) => holds(element, link) && text !== tidy(link.textContent ?? ""));
  const links = [closest(picture, "a[href]"), ...post.querySelectorAll("a[href]")].filter(
    (link) => link && passages.owns(link) && !inText(link),
  );
  const urls = links.flatMap((link) => address(link) ?? []).filter((url) => PERMALINK.test(url));
  if (!urls.length) {
    // Failing those, the page that its words or its picture open.
    const [words] = passages.own;
    const titles = [...post.querySelectorAll("a[href]")].filter((link) =>
      words?.text.startsWith(tidy(link.textContent ?? "")),
    );
    const opened = [
      ...titles.filter((link) => countWords(link.textContent ?? "") > 2),
      closest(picture, "a[href]"),
    ].map(address);
    return opened.find((url) => url && /\d/.test(new URL(url).pathname) && !FILE.test(url));
  }
  const [shortest] = urls.toSorted((a, b) => a.length - b.length);
  return urls.every((url) => url.startsWith(shortest)) ? shortest : undefined;
}

/** The address that a site's rule puts together. @param {Element} post @param {Site} site */
function addressByRule(post, site) {
  /** @param {string | Value} piece */
  const value = (piece) => {
    if (typeof piece === "string") return piece;
    const text = (piece.at ? post.querySelector(piece.at) : post)?.getAttribute(piece.attribute);
    return piece.pattern ? piece.pattern.exec(text ?? "")?.[0] : text;
  };
  const pieces = site.address?.map(value) ?? [];
  return post.matches(site.post) && pieces.every(Boolean) ? checked(pieces.join(""), post, site) : undefined;
}

/**
 * A whole address without its tracking. A page may not name another site's as its own.
 * @param {string | null | undefined} href @param {Element} post @param {Site} [site]
 */
function checked(href, post, site) {
  const url = href && !/^[#?]/.test(href) ? URL.parse(href, post.baseURI) : null;
  if (!url || !/^https?:$/.test(url.protocol)) return undefined;
  if (url.host !== post.ownerDocument.location?.host && !site?.hosts?.includes(url.host)) return undefined;
  dropParameters(url, (name) => /^(__|utm_)/.test(name));
  url.pathname = url.pathname.replace(/(?<=\/status\/\d+)\/.*/, "");
  return url.href;
}
