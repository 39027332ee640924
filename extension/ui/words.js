// What the screens call things.

import { locale } from "../lib/language.js";
import { webUrl } from "./dom.js";

/** @import { CheckState, Evidence, Outcome } from "../lib/types.js" */
/** @import { Icon } from "./dom.js" */
/** @typedef {{label: string, icon: Icon, tone: "good" | "bad" | "caution" | "plain"}} Mark */

/** @type {Record<string, Mark>} */
export const MARKS = {
  supported: { label: "Supported", icon: "supported", tone: "good" },
  misleading: { label: "Misleading", icon: "misleading", tone: "bad" },
  unverified: { label: "Unverified", icon: "unverified", tone: "plain" },
  running: { label: "Checking…", icon: "running", tone: "plain" },
  cancelled: { label: "Cancelled", icon: "stopped", tone: "plain" },
  down: { label: "No server", icon: "power", tone: "caution" },
  unpaired: { label: "Not paired", icon: "lock", tone: "caution" },
  busy: { label: "Waiting…", icon: "running", tone: "plain" },
  missing: { label: "No check", icon: "stopped", tone: "plain" },
  refused: { label: "Not checked", icon: "stopped", tone: "caution" },
  supports: { label: "Supports", icon: "supported", tone: "good" },
  contradicts: { label: "Contradicts", icon: "misleading", tone: "bad" },
  neutral: { label: "Note", icon: "info", tone: "plain" },
  opinion: { label: "Opinion", icon: "info", tone: "caution" },
  ok: { label: "Done", icon: "supported", tone: "good" },
  empty: { label: "Found nothing", icon: "stopped", tone: "plain" },
  skipped: { label: "Not run", icon: "stopped", tone: "plain" },
  failed: { label: "Failed", icon: "failed", tone: "caution" },
  "timed-out": { label: "Timed out", icon: "history", tone: "caution" },
};

/** @param {Outcome} outcome */
export const markOf = ({ state, verdict }) => MARKS[state === "done" ? verdict : state];

/** @param {CheckState} state */
export function markOfState({ report, problem }) {
  if (problem && (!report || report.state === "running")) return MARKS[problem.kind];
  return report ? markOf(report) : MARKS.running;
}

/** @type {Record<string, string>} */
export const CAPTURES = {
  file: "Picture from its file",
  screenshot: "A screenshot, not the picture's own file",
  frame: "A frame of the video",
  poster: "The video's poster",
  canvas: "Copied from a canvas",
  drawing: "Redrawn from the page",
};

/** @type {Record<string, string>} */
export const CAPTION_SOURCES = {
  selection: "from your selection",
  figure: "from the figure",
  post: "from the post",
  edited: "edited by you",
  beneath: "from the text under the picture",
  alt: "from the alt text",
  screenshot: "read from the screenshot",
};

/** @type {Record<string, string>} */
export const SOURCES = {
  archive: "Archive",
  credentials: "Signed credentials",
  "fact-check": "Fact check",
  publisher: "Publisher",
  unlisted: "Site on no list",
  social: "Social post, not independent",
  metadata: "File metadata, editable by anyone",
  "this-page": "The page being checked",
};

/** What a plugin sends. @type {Record<string, string>} */
export const SENT = {
  text: "your captions",
  address: "your captions and the addresses of the picture and its copies",
  picture: "the picture itself and its caption",
};

const DATES = /** @type {const} */ ([
  ["taken", "Taken"],
  ["published", "Published"],
  ["archived", "First archived"],
]);

/** Each date of an evidence, with what it is the date of. @param {Evidence} evidence */
export const datesOf = (evidence) =>
  DATES.flatMap(([kind, usual]) => {
    const label = kind === "archived" && evidence.crawled ? "First seen" : usual;
    return evidence[kind] ? [{ kind, label, date: evidence[kind] }] : [];
  });

/** @param {string} date An ISO day, or a moment, whose day is the user's own. */
export function formatDay(date) {
  const timeZone = date.length > 10 ? undefined : "UTC";
  return new Date(date).toLocaleDateString(locale, {
    day: "numeric",
    month: "short",
    year: "numeric",
    timeZone,
  });
}

/** @param {string} text */
export const sentenceCase = (text) => text.charAt(0).toUpperCase() + text.slice(1).replaceAll("-", " ");

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** @param {string | null} address */
export const siteOf = (address) => webUrl(address)?.hostname.replace(/^www\./, "");

/** @param {Evidence} evidence */
export const nameOf = ({ title, url, source }) =>
  title || siteOf(url) || (source === "metadata" ? "The file itself" : SOURCES[source]);

/** @param {Evidence} evidence */
export function matchOf({ same_image: same, found_by: by, source }) {
  if (source === "metadata" || source === "credentials") return "In this file";
  if (same !== null) return same ? "Same picture" : "Different picture";
  return by === "image" ? "Match not confirmed" : "Found by the caption";
}
