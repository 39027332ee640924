// A button for each export format that the server has, and the organisation that signs the exports.

import { fromDataUrl } from "../lib/bytes.js";
import { t } from "../lib/language.js";
import { button, field, fill, form, h, outcomeLine, refresh, save } from "./dom.js";

/** @import { Actions } from "../lib/check.js" */
/** @import { Format, Report } from "../lib/types.js" */

/**
 * @param {Actions} actions
 * @param {string} id The check's.
 * @param {() => Promise<unknown>} saveEdits Stores what was typed, so that an export holds it.
 */
export function exportsView(actions, id, saveEdits) {
  const organisation = h("input", { dir: "auto", maxlength: 200, autocomplete: "organization" });
  const buttons = h("div", "row");
  const preview = h("div", "stack");
  const outcome = outcomeLine();
  let stored = "";

  async function saveOrganisation() {
    const name = organisation.value;
    if (name !== stored) await actions.setOrganisation(name);
    stored = name;
    return name.trim() ? t("The name is saved, for all your exports.") : "";
  }

  /** Plain text is for pasting, so it is shown, where any other format is saved. @param {Format} format */
  async function write({ name, label, media_type: type, suffix }) {
    fill(preview);
    await Promise.all([saveEdits(), saveOrganisation()]);
    const file = fromDataUrl(await actions.exportCase(name));
    const fileName = `cutline-${id}.${suffix}`;
    if (type !== "text/plain") return save(file, fileName);
    const text = h("textarea", { rows: 7, class: "to-paste" }, await file.text());
    const copy = async () => {
      text.select();
      // The clipboard API is closed to a frame on another site's page.
      if (!document.execCommand("copy"))
        throw new Error(t("The text is selected. Copy it with the keyboard."));
      return t("Copied.");
    };
    const controls = [
      button(t("Copy"), () => outcome.attempt(copy)),
      button(t("Save as a file"), () => save(new Blob([text.value], { type }), fileName)),
    ];
    fill(preview, field(label, text), h("div", "row", controls));
    text.focus();
  }

  /** @param {Format} format */
  function formatButton(format) {
    const label =
      format.media_type === "text/plain" ? format.label : t("Export {format}", { format: format.label });
    return button(label, () => outcome.attempt(() => write(format)));
  }

  /** Asks the server each time, since a plugin or another tab may have changed the answers. */
  async function load() {
    const [formats, name] = await Promise.all([actions.formats(), actions.organisation()]);
    if (organisation.value === stored) organisation.value = stored = name;
    refresh(buttons, formats, () => formats.map(formatButton));
  }

  /** A text that was made before the check or its rating changed must not be pasted. @param {Report} report */
  const show = ({ rating, verdict, summary }) => refresh(preview, [rating, verdict, summary], () => []);

  const submit = () => outcome.attempt(saveOrganisation);
  organisation.addEventListener("change", submit);
  const signature = form(submit, field(t("Your organisation"), organisation));
  return { element: h("div", "stack exports", signature, buttons, preview, outcome.element), load, show };
}
