// Controls for bringing in many files.

import { chosenFiles } from "../lib/files.js";
import { t } from "../lib/language.js";
import { button, field, h, icon } from "./dom.js";

/** @import { Chosen } from "../lib/files.js" */

/** The page itself takes the drops. @param {string} title @param {string} hint @param {(files: Chosen[]) => unknown} receive */
export function dropZone(title, hint, receive) {
  /** @param {string} label @param {boolean} folder */
  function chooser(label, folder) {
    const input = h("input", { type: "file", multiple: true, webkitdirectory: folder, hidden: true });
    input.addEventListener("change", () => {
      receive(chosenFiles(input.files ?? []));
      input.value = "";
    });
    return [input, button(label, () => input.click())];
  }
  return h(
    "div",
    "drop many",
    h(
      "div",
      "stack tight",
      icon("picture"),
      h("strong", {}, title),
      h("span", "muted", hint),
      h("div", "row", chooser(t("Choose files"), false), chooser(t("Choose a folder"), true)),
    ),
  );
}

/** @param {string} label @param {string} key @param {string[][]} options Values and labels. @param {string} value @param {(value: string) => unknown} changed */
export function choice(label, key, options, value, changed) {
  const select = h(
    "select",
    { "data-key": key, onchange: () => changed(select.value) },
    options.map(([option, text]) => h("option", { value: option, selected: option === value }, text)),
  );
  return field(label, select);
}

/** @param {string} value @param {(value: string) => unknown} changed */
export const dateOrderChoice = (value, changed) =>
  choice(
    t("The date 01/02/2024 means"),
    "date_order",
    [
      ["", t("Not chosen")],
      ["dmy", t("1 February: the day comes first")],
      ["mdy", t("January 2: the month comes first")],
    ],
    value,
    changed,
  );
