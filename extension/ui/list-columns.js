// How a list was read, with the means to say otherwise.

import { t } from "../lib/language.js";
import { choice, dateOrderChoice } from "./choosing.js";

/** @import { Reading } from "../lib/lists.js" */

const ROLES = {
  image: t("Column with the picture"),
  caption: t("Column with the caption"),
  posted: t("Column with the date posted"),
  page_url: t("Column with the page it was on"),
};
const UNDECIDED = "?";

/** What the user must choose before the list can be checked. @param {Reading} reading */
export function questionOf({ undecided }) {
  if (undecided.includes("image")) return t("Choose the column that holds the pictures.");
  return undecided.includes("caption") ? t("Choose the column that holds the captions.") : "";
}

/**
 * @param {Reading} reading @param {string[]} sheets @param {Record<string, string>} choices
 * @param {(choices: Record<string, string>) => unknown} changed
 */
export function columnChoices({ columns, undecided, ambiguous_dates }, sheets, choices, changed) {
  /** @param {string} name @param {string | undefined} value */
  function choose(name, value) {
    const next = { ...choices, [name]: value ?? "" };
    if (value === undefined) delete next[name];
    changed(next);
  }
  const values = columns.map(({ letter }) => `$${letter}`);
  const options = columns.map(({ letter, name }, at) => [values[at], name ? `${letter}: ${name}` : letter]);
  return [
    sheets.length > 0 &&
      choice(
        t("Sheet"),
        "sheet",
        sheets.map((sheet) => [sheet, sheet]),
        choices.sheet,
        (sheet) => changed({ sheet }),
      ),
    ...Object.entries(ROLES).map(([role, label]) => {
      const open = undecided.includes(role);
      return choice(
        label,
        role,
        [
          ...(open ? [[UNDECIDED, t("Not chosen")]] : []),
          ...(role === "image" ? [] : [["", t("None")]]),
          ...options,
        ],
        open
          ? UNDECIDED
          : (choices[`${role}_column`] ?? values[columns.findIndex((column) => column.role === role)] ?? ""),
        (value) => choose(`${role}_column`, value === UNDECIDED ? undefined : value),
      );
    }),
    (ambiguous_dates || "date_order" in choices) &&
      dateOrderChoice(choices.date_order ?? "", (order) => choose("date_order", order || undefined)),
  ];
}
