// The user's earlier checks of the same picture, with their ratings and notes.

import { servedByServer } from "../lib/connection.js";
import { t, tn } from "../lib/language.js";
import { button, h, icon, refresh } from "./dom.js";
import { entryLines } from "./entry.js";

/** @import { Actions } from "../lib/check.js" */
/** @import { HistoryEntry, Report } from "../lib/types.js" */

const FIRST_ENTRIES = 2;
const NOTE_CHARACTERS = 400;

/** @param {Actions} actions */
export function checkedBeforeView(actions) {
  const element = h("section", "checked-before stack tight");
  let all = false;

  /** @param {HistoryEntry} entry */
  function entryView(entry) {
    const attributes = { class: "stack tight", target: !servedByServer && "_blank", "data-key": entry.id };
    const link = h("a", attributes, entryLines(entry));
    void actions.addressOf(entry.id).then((href) => (link.href = href));
    const characters = [...entry.note];
    const note =
      characters.length > NOTE_CHARACTERS ? `${characters.slice(0, NOTE_CHARACTERS).join("")}…` : entry.note;
    return h("li", "stack tight", link, note && h("p", { class: "entry-note", dir: "auto" }, note));
  }

  /** What the user wrote is shown at once. Other checks wait behind the button. @param {Report} report */
  function show(report) {
    const earlier = report.checked_before;
    const written = earlier.filter(({ rating, note }) => rating || note).slice(0, FIRST_ENTRIES);
    const shown = all ? earlier : written;
    const toggle = () => {
      all = !all;
      show(report);
    };
    const more = tn("Show {count} earlier check", "Show {count} earlier checks", { count: earlier.length });
    element.hidden = !earlier.length;
    refresh(element, [earlier, all], () => [
      h(
        "div",
        "row spread",
        h("h3", "row", icon("history"), t("You checked this picture before")),
        written.length < earlier.length && button(all ? t("Show fewer") : more, toggle, "text", "earlier"),
      ),
      shown.length > 0 && h("ul", "list compact", shown.map(entryView)),
    ]);
  }
  return { element, show };
}
