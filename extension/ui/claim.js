// The picture and caption that were checked, and the form to correct them.

import { t } from "../lib/language.js";
import { button, field, form, h, link, outcomeLine, refresh } from "./dom.js";
import { markedCaption } from "./findings.js";
import { regionEditor } from "./region.js";
import { formatDay, siteOf } from "./words.js";

/** @import { Actions } from "../lib/check.js" */
/** @import { Report } from "../lib/types.js" */

/** Where the words came from, by the report's `caption_from`. @type {Record<string, string>} */
const ORIGINS = {
  "": t("Caption as it was given."),
  selection: t("Caption from your selection."),
  figure: t("Caption from the figure."),
  post: t("Caption from the post."),
  chosen: t("Caption picked by you from the page."),
  edited: t("Caption edited by you."),
  beneath: t("Caption from the text under the picture."),
  alt: t("Caption from the alt text."),
  screenshot: t("Caption read from the screenshot."),
  "printed text": t("Caption read from the picture itself."),
};

/** How the picture was taken from the page, by the report's `capture`. @type {Record<string, string>} */
const CAPTURES = {
  file: t("Picture from its file."),
  screenshot: t("A screenshot, not the picture's own file."),
  frame: t("A frame of the video."),
  poster: t("The video's poster."),
  canvas: t("Copied from a canvas."),
  drawing: t("Redrawn from the page."),
};

/** Where the words and the picture came from, and when and where they were posted. @param {Report} report */
function provenance({ claim, caption_from: origin, capture }) {
  const from = ORIGINS[origin ?? ""] ?? t("Caption from {origin}.", { origin: origin ?? "" });
  const taken = capture && (CAPTURES[capture] ?? `${capture}.`);
  const parts = [
    claim.caption && from,
    taken && h(capture === "screenshot" ? "strong" : "span", {}, taken),
    claim.posted && t("Posted {day}.", { day: formatDay(claim.posted) }),
    siteOf(claim.page_url) && link(claim.page_url, siteOf(claim.page_url)),
  ];
  return h(
    "p",
    "small muted provenance",
    parts.flatMap((part) => (part ? [part, " "] : [])),
  );
}

/** @param {Actions} actions @param {HTMLElement} picture */
export function claimView(actions, picture) {
  const words = h("div", "stack tight");
  const caption = h("textarea", { rows: 4, dir: "auto" });
  const posted = h("input", { type: "date" });
  const region = regionEditor(() => actions.picture());
  const outcome = outcomeLine();
  /** @type {Report["claim"] | undefined} */
  let claim;
  /** The region as the editor first showed it, rounded. Another region is another picture to check. */
  let shown = "";

  const changes = () => ({
    caption: caption.value,
    posted: posted.value,
    ...(String(region.get()) === shown ? {} : { region: region.get() }),
  });
  const editor = form(
    () => outcome.attempt(() => actions.retry(changes())),
    field(t("Caption"), caption),
    field(t("Posted on"), posted),
    region.element,
    h(
      "div",
      "row",
      h("button", "primary", t("Check again")),
      button(t("Keep as it is"), () => edit(false)),
    ),
    outcome.element,
  );
  editor.hidden = true;

  /** @param {boolean} editing */
  function edit(editing) {
    [editor.hidden, words.hidden] = [!editing, editing];
    [caption.value, posted.value] = [claim?.caption ?? "", claim?.posted ?? ""];
    const marked = claim?.parts.find(({ kind }) => kind === "screenshot")?.region ?? null;
    region.set(marked);
    shown = String(region.get());
    region.element.open = editing && Boolean(marked);
    region.element.hidden = Boolean(claim?.parts.some(({ kind }) => kind === "frame"));
    (editing ? caption : words.querySelector("button"))?.focus();
  }

  /** @param {Report} report */
  function show(report) {
    claim = report.claim;
    const text = claim.caption;
    const screenshot = report.caption_from === "screenshot" || claim.parts[0]?.kind === "screenshot";
    const label = screenshot
      ? t("Correct the words, date or picture")
      : text
        ? t("Edit caption")
        : t("Add a caption");
    const conflicts = report.findings.map(({ stance, caption_span: span }) => [stance, span]);
    refresh(words, [claim, conflicts, report.caption_from], () => [
      text
        ? h(
            "p",
            { class: "caption", dir: "auto", tabindex: text.length > 280 ? 0 : null },
            markedCaption(report),
          )
        : h("p", "caption muted", t("No caption was found, so this shows only where the picture has been.")),
      report.claim.caption_cut &&
        h("p", "small cut", h("strong", {}, t("The post goes on past these words."))),
      provenance(report),
      h(
        "div",
        "row",
        button(label, () => edit(true), "text"),
      ),
    ]);
  }

  const attributes = { class: "claim", "aria-label": t("What was checked") };
  return {
    element: h("section", attributes, h("div", "thumbnail", picture), h("div", {}, words, editor)),
    show,
  };
}
