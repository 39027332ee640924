// One row of a list that is being checked.

import { t } from "../lib/language.js";
import { h, icon, refresh } from "./dom.js";
import { markView } from "./parts.js";
import { markOf, MARKS } from "./words.js";

/** @import { Row } from "../lib/lists.js" */

/** @param {Row} row @param {boolean} typed Whether the user types its caption here. */
export function rowView(row, typed) {
  const { claim, image } = row;
  const name = claim.file || claim.image_url;
  const source = image && URL.createObjectURL(image);
  const picture = h("img", { src: source, alt: "", loading: "lazy" });
  picture.addEventListener("error", () => picture.replaceWith(icon("picture")));
  const caption = h("input", {
    dir: "auto",
    value: claim.caption,
    placeholder: t("Caption (optional)"),
    "aria-label": t("Caption of {name}", { name }),
    oninput: () => (claim.caption = caption.value),
  });
  const result = h("div", "stack tight");
  const element = h(
    "li",
    {},
    h("span", "plate", source ? picture : icon("picture")),
    h(
      "div",
      "stack tight",
      h(
        "p",
        "row small muted",
        !typed && h("span", {}, t("Row {line}", { line: String(claim.line) })),
        h("bdi", "entry-caption", name),
      ),
      typed ? caption : h("p", { class: "entry-caption", dir: "auto" }, claim.caption),
      result,
    ),
  );

  function show() {
    const { report, running } = row;
    const trouble = row.obstacle ?? row.error;
    caption.readOnly = Boolean(running || report?.state === "done");
    const mark = report ? markOf(report) : running ? MARKS.running : trouble && MARKS.refused;
    const words = report?.state === "done" ? report.summary : trouble;
    const label = t("Open the report on {name}", { name });
    refresh(result, [report, running, trouble], () => [
      report?.rating && h("strong", "entry-rating", h("bdi", {}, report.rating)),
      mark &&
        h(
          "p",
          "row",
          report?.rating
            ? h("span", "muted", t("Cutline: {verdict}", { verdict: mark.label }))
            : markView(mark),
          report && h("a", { href: `#${report.id}`, "aria-label": label }, t("Open the report")),
        ),
      words && h("p", { class: "muted", dir: "auto" }, words),
    ]);
  }

  show();
  return { element, show, release: () => URL.revokeObjectURL(source ?? "") };
}
