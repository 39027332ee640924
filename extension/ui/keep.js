// Adds a checked picture to the user's archive, with what it really shows.

import { t } from "../lib/language.js";
import { field, form, h, outcomeLine } from "./dom.js";
import { section } from "./parts.js";

/** @import { Actions } from "../lib/check.js" */
/** @import { Report } from "../lib/types.js" */

/** @param {Actions} actions */
export function keepView(actions) {
  // The story starts empty: the archive is trusted, and the post's words are the ones in doubt.
  const caption = h("textarea", { rows: 3, dir: "auto", required: true });
  const url = h("input", { inputmode: "url", placeholder: "https://", spellcheck: "false", dir: "ltr" });
  const published = h("input", { type: "date" });
  const credit = h("input", { dir: "auto" });
  const outcome = outcomeLine();
  const { element, body } = section(t("Add to your archive"), "keep", false);
  let adding = false;

  async function add() {
    const story = {
      caption: caption.value,
      url: url.value,
      published: published.value,
      credit: credit.value,
    };
    adding = true;
    await actions.addToArchive(story).finally(() => (adding = false));
    fields.reset();
    return t("It is in your archive. Later checks of this picture will find its story.");
  }

  const fields = form(
    () => adding || outcome.attempt(add),
    field(t("What the picture really shows: who, where and when"), caption),
    field(t("Address of your source (optional)"), url),
    field(t("First published on (optional)"), published),
    field(t("Photographer or agency (optional)"), credit),
    h("div", "row", h("button", {}, t("Add to the archive"))),
    outcome.element,
  );
  body.append(fields);
  element.hidden = true;

  /** @param {Report | undefined} report */
  const show = (report) => void (element.hidden = !report || report.state === "running");
  return { element, show };
}
