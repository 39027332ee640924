// A past check in a few lines, as the history and "checked before" list it.

import { t } from "../lib/language.js";
import { h } from "./dom.js";
import { markView } from "./parts.js";
import { formatDay, markOf, siteOf } from "./words.js";

/** @import { HistoryEntry } from "../lib/types.js" */

/** The user's rating leads, and Cutline's verdict is then named as Cutline's. @param {HistoryEntry} entry */
export function entryLines(entry) {
  const { rating, caption, created, page_url: page, file_name: file } = entry;
  const mark = markOf(entry);
  const origin = siteOf(page) || file;
  return [
    rating && h("strong", "entry-rating", h("bdi", {}, rating)),
    h("span", { class: "entry-caption", dir: "auto" }, caption || t("No caption")),
    h(
      "span",
      "row small",
      rating ? h("span", "muted", t("Cutline: {verdict}", { verdict: mark.label })) : markView(mark),
      h("span", "muted", formatDay(created), origin && " · ", origin && h("bdi", {}, origin)),
    ),
  ];
}
