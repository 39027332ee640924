// The section of a report in which the user rates the check, writes a note, and exports it.

import { t } from "../lib/language.js";
import { field, form, h, outcomeLine } from "./dom.js";
import { exportsView } from "./exports.js";
import { noteEditor } from "./note.js";
import { section } from "./parts.js";
import { ratingEditor } from "./rating.js";

/** @import { Actions } from "../lib/check.js" */
/** @import { Report } from "../lib/types.js" */

/** @param {Actions} actions @param {Report} report */
export function caseFileView(actions, report) {
  const { element, body } = section(
    t("Your rating, note and export"),
    "case",
    Boolean(report.note || report.rating),
  );
  const outcome = outcomeLine();
  const rating = ratingEditor(actions);
  const note = noteEditor(actions, report.note);
  const exports = exportsView(actions, report.id, () => Promise.all([rating.save(), note.save()]));
  const [saveRating, saveNote] = [rating, note].map((editor) => {
    const save = () => outcome.attempt(editor.save);
    // Leaving a field saves it, so that a new caption or another check does not cost the text.
    editor.element.addEventListener("change", save);
    return save;
  });
  // Beside the button, the outcome moves nothing away from a click that has just left a field.
  const last = h("div", "row", h("button", {}, t("Save note")), outcome.element);
  body.append(
    form(
      saveRating,
      h("div", "inline", field(t("Your rating"), rating.element), h("button", {}, t("Save rating"))),
    ),
    rating.usual,
    form(saveNote, field(t("Your note"), note.element), last),
    exports.element,
  );
  // A section that starts open gets this event too.
  element.addEventListener("toggle", () => {
    if (element.open)
      void outcome.attempt(async () => void (await Promise.all([exports.load(), rating.suggest()])));
  });

  /** @param {Report} report */
  function show(report) {
    rating.show(report.rating);
    note.show(report.note);
    exports.show(report);
  }
  return { element, show };
}
