// What the screens call things.

import { locale, t } from "../lib/language.js";
import { webUrl } from "./dom.js";

/** @import { CheckState, Evidence, Outcome } from "../lib/types.js" */
/** @import { Icon } from "./dom.js" */
/** @typedef {{label: string, icon: Icon, tone: "good" | "bad" | "caution" | "plain"}} Mark */

/** @type {Record<string, Mark>} */
export const MARKS = {
  supported: { label: t("Supported"), icon: "supported", tone: "good" },
  misleading: { label: t("Misleading"), icon: "misleading", tone: "bad" },
  unverified: { label: t("Unverified"), icon: "unverified", tone: "plain" },
  running: { label: t("Checking…"), icon: "running", tone: "plain" },
  cancelled: { label: t("Cancelled"), icon: "stopped", tone: "plain" },
  down: { label: t("No server"), icon: "power", tone: "caution" },
  unpaired: { label: t("Not paired"), icon: "lock", tone: "caution" },
  busy: { label: t("Waiting…"), icon: "running", tone: "plain" },
  missing: { label: t("No check"), icon: "stopped", tone: "plain" },
  refused: { label: t("Not checked"), icon: "stopped", tone: "caution" },
  supports: { label: t("Supports"), icon: "supported", tone: "good" },
  contradicts: { label: t("Contradicts"), icon: "misleading", tone: "bad" },
  neutral: { label: t("Note"), icon: "info", tone: "plain" },
  opinion: { label: t("Opinion"), icon: "info", tone: "caution" },
  ok: { label: t("Done"), icon: "supported", tone: "good" },
  empty: { label: t("Found nothing"), icon: "stopped", tone: "plain" },
  skipped: { label: t("Not run"), icon: "stopped", tone: "plain" },
  failed: { label: t("Failed"), icon: "failed", tone: "caution" },
  "timed-out": { label: t("Timed out"), icon: "history", tone: "caution" },
};

/** @param {Outcome} outcome */
export const markOf = ({ state, verdict }) => MARKS[state === "done" ? verdict : state];

/** @param {CheckState} state */
export function markOfState({ report, problem }) {
  if (problem && (!report || report.state === "running")) return MARKS[problem.kind];
  return report ? markOf(report) : MARKS.running;
}

/** @type {Record<string, string>} */
export const SOURCES = {
  archive: t("Archive"),
  credentials: t("Signed credentials"),
  "fact-check": t("Fact check"),
  publisher: t("Publisher"),
  unlisted: t("Site on no list"),
  social: t("Social post, not independent"),
  metadata: t("File metadata, editable by anyone"),
  "this-page": t("The page being checked"),
};

/** What a plugin sends. @type {Record<string, string>} */
export const SENT = {
  text: t("your captions"),
  address: t("your captions and the addresses of the picture and its copies"),
  picture: t("the picture itself and its caption"),
};

const TITLES = new Map(
  Object.entries({
    address: t("Pages that you hand in"),
    archive: t("Your archive"),
    ccn: t("Weighing all the evidence"),
    claims: t("Comparing captions"),
    clip: t("Comparing the caption with the picture"),
    commons: "Wikimedia Commons",
    ddgs: t("Web search"),
    demo: t("Demo pages"),
    exports: t("Export formats"),
    factchecks: t("The fact-check library"),
    "google-factcheck": "Google Fact Check Tools",
    "google-vision": "Google Cloud Vision",
    lemma: t("Your AI model"),
    metadata: t("What the file says of itself"),
    searxng: "SearXNG",
    serpapi: "SerpApi",
    tineye: "TinEye",
    wayback: "Wayback Machine",
    webhook: t("Notifications to your team"),
  }),
);

/** What a reader calls a plugin. One that Cutline does not ship goes by its name. @param {string} name */
export const titleOf = (name) => TITLES.get(name) ?? name;

const DATES = /** @type {const} */ ([
  ["taken", t("Taken")],
  ["published", t("Published")],
  ["archived", t("First archived")],
]);

/** Each date of an evidence, with what it is the date of. @param {Evidence} evidence */
export const datesOf = (evidence) =>
  DATES.flatMap(([kind, usual]) => {
    const label = kind === "archived" && evidence.crawled ? t("First seen") : usual;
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

/** @param {string | null} address */
export const siteOf = (address) => webUrl(address)?.hostname.replace(/^www\./, "");

/** @param {Evidence} evidence */
export const nameOf = ({ title, url, source }) =>
  title || siteOf(url) || (source === "metadata" ? t("The file itself") : SOURCES[source]);

/** @param {Evidence} evidence */
export function matchOf({ same_image: same, found_by: by, source }) {
  if (source === "metadata" || source === "credentials") return t("In this file");
  if (same !== null) return same ? t("Same picture") : t("Different picture");
  return by === "image" ? t("Match not confirmed") : t("Found by the caption");
}
