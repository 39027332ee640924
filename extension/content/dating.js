// The day that an element or a page gives. A wrong date is worse than none.

import { closest } from "./dom.js";
import { localDay, readStamp } from "./stamps.js";
import { textOf, tidy } from "./text.js";

/** @import { Stamp } from "./stamps.js" */

const MOMENTS = ["datetime", "created-timestamp", "ts"];
const LABELS = ["data-tooltip", "title", "aria-label"];
/** Markup that calls an element a time stamp. */
export const STAMPS = "time, [datetime], [data-utime], faceplate-timeago";

/** @param {string | null | undefined} text */
function isoDay(text) {
  const day = /^\s*(\d{4}-\d\d-\d\d)(?!\d)/.exec(text ?? "")?.[1];
  return day && new Date(day).toJSON()?.startsWith(day) ? day : undefined;
}

/** A year of another calendar would lie in the future, or long ago. @param {string | undefined} day */
export const plausible = (day) =>
  day && day > "1990" && Date.parse(day) < Date.now() + 2 * 86_400_000 ? day : undefined;

/** The day in an element's attributes for machines. @param {Element} element */
export function machineDay(element) {
  const seconds = Number(element.getAttribute("data-utime"));
  if (seconds) return localDay(new Date(seconds * 1000));
  return MOMENTS.map((name) => isoDay(element.getAttribute(name))).find(Boolean);
}

/**
 * The letters as they stand on the screen, where a site shuffles them among decoys, as Facebook does.
 * @param {Element} element
 */
function unshuffled(element) {
  const letters = [...element.querySelectorAll("span")].filter((span) => span.textContent?.length === 1);
  if (letters.length < 6) return "";
  const box = element.getBoundingClientRect();
  return letters
    .map((span) => ({ span, at: span.getBoundingClientRect() }))
    .filter(
      ({ span, at }) => !span.children.length && at.height && at.top < box.bottom && at.bottom > box.top,
    )
    .sort((a, b) => a.at.left - b.at.left)
    .map(({ span }) => span.textContent)
    .join("");
}

/**
 * What an element says of when, if it is a time stamp. Its tooltip is often more exact than its text.
 * @param {Element} element @param {boolean} [expected] Whether a site's rule calls it one.
 * @returns {Stamp | undefined}
 */
export function stampOf(element, expected = element.matches(STAMPS)) {
  const day = machineDay(element);
  if (day) return { day };
  const language = closest(element, "[lang]")?.getAttribute("lang") ?? "";
  /** @param {string | null | undefined} text */
  const read = (text) => {
    const iso = isoDay(text);
    if (iso && /^\S+( \d\d:\S+){0,1}( \S{1,6})?$/.test(text?.trim() ?? "")) return { day: iso };
    return text ? readStamp(tidy(text), language, { expected }) : undefined;
  };
  const link = element.closest("a");
  const holders = link?.textContent === element.textContent && link ? [element, link] : [element];
  const labelled = element.matches("a") && element.querySelector("[aria-labelledby]");
  const label =
    labelled && element.ownerDocument.getElementById(labelled.getAttribute("aria-labelledby") ?? "");
  const stamps = [
    ...holders.flatMap((holder) => LABELS.map((name) => holder.getAttribute(name))),
    label && label.textContent,
    (element.matches("a") && unshuffled(element)) || element.textContent || textOf(element),
  ].map((text) => read(text || ""));
  return stamps.find((stamp) => stamp?.day) ?? stamps.find(Boolean) ?? (expected ? {} : undefined);
}

/** Whether a page's head is still that of an earlier address, after in-page navigation. @param {Document} page */
function isStale(page) {
  const loaded = page.defaultView?.performance.getEntriesByType("navigation")[0]?.name ?? page.URL;
  const canonical = page.querySelector("link[rel=canonical]")?.getAttribute("href");
  const paths = [loaded, canonical].map((url) => url && URL.parse(url, page.URL)?.pathname);
  return !paths.includes(URL.parse(page.URL)?.pathname);
}

/** The day that a page says it was published. @param {Document} page */
export function dayOfPage(page) {
  if (isStale(page)) return undefined;
  const meta = page.querySelector(
    "meta[property='article:published_time'], meta[name='article:published_time'], head meta[itemprop=datePublished]",
  );
  const linked = [...page.querySelectorAll("script[type='application/ld+json']")].map(
    (script) => /"datePublished"\s*:\s*"([^"]+)"/.exec(script.textContent ?? "")?.[1],
  );
  const items = page.querySelectorAll("meta[itemprop=datePublished]");
  const only = items.length === 1 ? items[0].getAttribute("content") : "";
  return [meta?.getAttribute("content"), ...linked, only]
    .map((text) => isoDay(text) ?? readStamp(text ?? "", "en")?.day)
    .find(Boolean);
}
