// The history's filters: Cutline's verdict, the user's rating, and the days.

import { t } from "../lib/language.js";
import { button, field, h } from "./dom.js";
import { MARKS } from "./words.js";

/** @param {string} value @param {string} label */
const option = (value, label) => h("option", { value }, label);

/** @param {() => unknown} changed */
export function filtersView(changed) {
  const verdicts = ["supported", "misleading", "unverified"].map((name) => option(name, MARKS[name].label));
  const verdict = h("select", {}, option("", t("Any")), verdicts);
  // Each choice holds its own query, so that no wording of a rating can be taken for another choice.
  const fixed = [
    option("", t("Any")),
    option("rated=true", t("Rated")),
    option("rated=false", t("Not rated")),
  ];
  const rating = h("select", {}, fixed);
  const [since, until] = [1, 2].map(() => h("input", { type: "date", max: "9999-12-31" }));
  const controls = [verdict, rating, since, until];
  const tally = h("span", "chip strong");
  const clear = () => {
    for (const control of controls) control.value = "";
    update();
  };
  const element = h(
    "details",
    "filters",
    h("summary", {}, t("Filters"), " ", tally),
    h(
      "div",
      "filter-fields",
      field(t("Cutline's verdict"), verdict),
      field(t("Rated as"), rating),
      field(t("Checked from"), since),
      field(t("Checked until"), until),
      button(t("Clear the filters"), clear, "text"),
    ),
  );

  function update() {
    tally.textContent = String(controls.filter(({ value }) => value).length || "");
    changed();
  }

  /** The filters that are set, as the server names them. @returns {Record<string, string>} */
  const query = () => ({
    verdict: verdict.value,
    since: since.value,
    until: until.value,
    ...Object.fromEntries(new URLSearchParams(rating.value)),
  });

  /** Lists the user's ratings. The one that is chosen stays, even if no check has it now. @param {string[]} given */
  function offer(given) {
    const chosen = rating.value;
    const labels = [...new Set([...given, query().rating].filter(Boolean))];
    const choices = labels.map((label) => option(String(new URLSearchParams({ rating: label })), label));
    rating.replaceChildren(...fixed, ...choices);
    rating.value = chosen;
  }

  element.addEventListener("change", update);
  return { element, query, offer };
}
