// Where the picture has been: its earliest copy, a copy beside it, and the timeline.

import { t, tNodes } from "../lib/language.js";
import { button, h, icon, link, refresh } from "./dom.js";
import { excerpt, reviewView, showsPicture } from "./evidence.js";
import { isVideo } from "./scenes.js";
import { datesOf, formatDay, matchOf, nameOf, siteOf, SOURCES } from "./words.js";

/** @import { Evidence, Report } from "../lib/types.js" */
/** @import { EvidenceTools } from "./evidence.js" */

const LONGEST_TIMELINE = 10;

/** The day that it was first published or archived, or failing those taken, as the summary counts it. */
function firstSeen(/** @type {Evidence} */ item) {
  const dates = datesOf(item).toSorted((a, b) => a.date.localeCompare(b.date));
  return dates.find(({ kind }) => kind !== "taken") ?? dates.at(0);
}

/** Copies elsewhere: those that were compared first, then by date, then by how far they are believed. */
function copiesOf(/** @type {Report} */ { evidence }) {
  /** @param {Evidence} item */
  const day = (item) => firstSeen(item)?.date ?? "9999";
  return evidence
    .filter((item) => showsPicture(item) && item.source !== "metadata" && item.source !== "this-page")
    .sort(
      (a, b) =>
        Number(!a.same_image) - Number(!b.same_image) ||
        day(a).localeCompare(day(b)) ||
        Number(b.independent) - Number(a.independent),
    );
}

/** Only a copy that was compared and has a date is called the earliest. @param {Evidence | undefined} copy */
const isEarliest = (copy) => Boolean(copy?.same_image && firstSeen(copy));

/** The source to show first: the earliest copy, or with none compared, the one that the verdict cites. */
function leadOf(/** @type {Report} */ report) {
  const [copy] = copiesOf(report);
  if (copy?.same_image) {
    return { item: copy, title: isEarliest(copy) ? t("Earliest copy found") : t("A copy with no date") };
  }
  const stance = { supported: "supports", misleading: "contradicts", unverified: "" }[report.verdict];
  const ids = report.findings.flatMap((finding) => (finding.stance === stance ? finding.evidence : []));
  const cited = report.evidence.find(({ id, review, rejected }) => ids.includes(id) && review && !rejected);
  if (cited) return { item: cited, title: t("The fact check") };
  return copy && { item: copy, title: t("A possible copy, not compared") };
}

/** @param {Node} picture @param {...(string | Node)} words */
const side = (picture, ...words) =>
  h("figure", {}, h("div", "plate", picture), h("figcaption", "small muted", words));

/** @param {Evidence} item @param {EvidenceTools} tools */
const pictureIn = (item, tools) =>
  item.thumbnail
    ? tools.picture(t("The picture in “{name}”", { name: nameOf(item) }), item.id)
    : icon("page");

/** The picture beside its earliest copy, with that copy's date, source and words. @param {EvidenceTools} tools */
export function earliestView(tools) {
  const element = h("section", { class: "lead stack", "aria-label": t("Where the picture has been") });

  /** @param {Report} report @param {Evidence} item @param {string} title */
  function draw(report, item, title) {
    const seen = firstSeen(item);
    const words = item.caption || (!item.review && item.text);
    const scene = isVideo(report) && item.part ? `p${item.part}` : undefined;
    const part = !scene && item.part && t("Part {number} of this picture", { number: item.part });
    return [
      h(
        "div",
        "pair",
        side(tools.picture(t("The picture being checked"), scene), part || t("This picture")),
        side(pictureIn(item, tools), h("strong", {}, title)),
      ),
      h(
        "div",
        "stack tight",
        h(
          "p",
          "row",
          seen && h("strong", {}, `${seen.label} `, h("time", { datetime: seen.date }, formatDay(seen.date))),
          h("span", "small muted", [SOURCES[item.source], siteOf(item.url)].filter(Boolean).join(" · ")),
        ),
        reviewView(item),
        words && h("blockquote", { dir: "auto" }, `“${excerpt(words)}”`),
        h(
          "p",
          "row spread small",
          link(item.url, nameOf(item)),
          Boolean(item.alignment?.changed.length) &&
            button(t("See what differs"), () => tools.compare(item), "text"),
        ),
      ),
    ];
  }

  /** @param {Report} report */
  function show(report) {
    const lead = leadOf(report);
    element.hidden = !lead;
    refresh(element, lead, () => lead && draw(report, lead.item, lead.title));
  }
  return { element, show };
}

/** @param {Evidence} match @param {EvidenceTools} tools */
export function comparisonView(match, tools) {
  return h(
    "div",
    "pair",
    side(tools.picture(t("The picture being checked")), t("This picture")),
    side(pictureIn(match, tools), `${matchOf(match)} · `, link(match.url, nameOf(match))),
  );
}

/** @param {string} event What the date is of. @param {Evidence} item */
function eventWords(event, item) {
  const values = { event, source: link(item.url, nameOf(item)) };
  if (item.source === "metadata") return tNodes("{event} (editable metadata): {source}", values);
  return item.same_image
    ? tNodes("{event}: {source}", values)
    : tNodes("{event} (match not confirmed): {source}", values);
}

/** Where and when the picture has been, oldest first. Nothing if no copy has a date. @param {Report} report */
export function timelineView(report) {
  const events = report.evidence
    .filter((item) => showsPicture(item) && item.source !== "this-page")
    .flatMap((item) => datesOf(item).map((date) => ({ ...date, item })))
    .sort((a, b) => a.date.localeCompare(b.date));
  if (!events.length) return undefined;
  const [copy] = copiesOf(report);
  const earliest =
    isEarliest(copy) && events.find(({ kind, item }) => item === copy && kind === firstSeen(copy)?.kind);
  const shown = events.filter((event, index) => index < LONGEST_TIMELINE || event === earliest);
  const rows = shown.map((event) => ({
    date: event.date,
    words: eventWords(event.label, event.item),
    tag: event === earliest ? t("Earliest copy found") : "",
  }));
  const { posted } = report.claim;
  if (posted) rows.push({ date: posted, words: [t("Posted with the caption being checked")], tag: "" });
  const list = rows
    .sort((a, b) => a.date.localeCompare(b.date))
    .map(({ date, words, tag }) =>
      h(
        "li",
        tag ? "earliest" : "",
        h("div", "row", h("time", { datetime: date }, formatDay(date)), tag && h("span", "chip strong", tag)),
        h("p", "muted", words),
      ),
    );
  return [
    h("ol", "events", list),
    events.length > shown.length && h("p", "small muted", t("Later copies are listed under Evidence.")),
    h("p", "small muted", t("Older copies may exist that no source found.")),
  ];
}
