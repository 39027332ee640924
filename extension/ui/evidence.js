// The list of evidence, where the user rejects a wrong match or adds a page.

import { t, tn } from "../lib/language.js";
import { button, field, form, h, icon, link, outcomeLine, refresh } from "./dom.js";
import { section } from "./parts.js";
import { datesOf, formatDay, matchOf, nameOf, siteOf, SOURCES } from "./words.js";

/** @import { Actions } from "../lib/check.js" */
/** @import { Evidence, Report } from "../lib/types.js" */

/**
 * @typedef {object} EvidenceTools
 * @property {(alt: string, evidence?: string) => HTMLElement} picture
 * @property {(evidence: Evidence) => unknown} compare
 */

const FIRST_EVIDENCE = 6;
const LONGEST_EXCERPT = 280;
const NO_EVIDENCE = {
  running: t("Nothing yet."),
  done: t("Nothing was found. That counts neither for nor against the caption."),
  cancelled: t("The search was not finished."),
  failed: t("The search was not finished."),
};

/** @param {Evidence} item */
export const showsPicture = (item) => !item.rejected && item.shows_picture;

/** @param {string} text */
export function excerpt(text) {
  const characters = [...text];
  return characters.length > LONGEST_EXCERPT ? `${characters.slice(0, LONGEST_EXCERPT).join("")}…` : text;
}

/** A fact check's rating, and the claim that it rates. @param {Evidence} item */
export function reviewView({ review }) {
  if (!review) return undefined;
  const rated = review.rating ? t("Rated “{rating}”:", { rating: review.rating }) : t("Not rated:");
  return h("p", {}, h("strong", {}, rated), " ", h("bdi", {}, excerpt(review.claim)));
}

/** @param {Evidence} item @param {EvidenceTools} tools @param {(evidence: Evidence) => unknown} reject */
function itemView(item, tools, reject) {
  const name = nameOf(item);
  const dates = datesOf(item).map(({ label, date }) => `${label} ${formatDay(date)}`);
  const words = item.caption || item.text;
  const coordinates = item.location?.map((degrees) => degrees.toFixed(4)).join(", ");
  const details = [
    ...dates,
    coordinates && t("Taken at {coordinates}", { coordinates }),
    item.credit && t("Credit: {credit}", { credit: item.credit }),
  ];
  /** @param {string} label @param {string} key @param {(evidence: Evidence) => unknown} act */
  const action = (label, key, act) => {
    const control = button(label, () => act(item), "text", `${key}-${item.id}`);
    control.ariaLabel = `${label}: ${name}`;
    return control;
  };
  return h(
    "li",
    `evidence-item ${item.rejected ? "rejected" : ""}`,
    h(
      "div",
      "thumbnail",
      item.thumbnail ? tools.picture(t("The picture in “{name}”", { name }), item.id) : icon("page"),
    ),
    h(
      "div",
      "stack tight",
      h("h4", {}, link(item.url, name)),
      h(
        "p",
        "small muted",
        [SOURCES[item.source], siteOf(item.url), !dates.length && t("No date")].filter(Boolean).join(" · "),
      ),
      reviewView(item),
      words && words !== name && h("p", { class: "excerpt", dir: "auto" }, excerpt(words)),
      details.some(Boolean) && h("p", "small muted", details.filter(Boolean).join(" · ")),
      item.fetch_error && h("p", { class: "small muted", dir: "auto" }, item.fetch_error),
      h(
        "div",
        "row",
        h(
          "span",
          `chip ${item.same_image && !item.rejected ? "strong" : ""}`,
          item.rejected ? t("Rejected by you") : matchOf(item),
        ),
        item.thumbnail && action(t("Compare"), "compare", tools.compare),
        action(item.rejected ? t("Restore") : t("Reject"), "reject", reject),
      ),
    ),
  );
}

/** @param {Actions} actions @param {EvidenceTools} tools */
export function evidenceView(actions, tools) {
  const { element, body, tally } = section(t("Evidence"), "evidence", true);
  const list = h("div", "stack");
  const outcome = outcomeLine();
  const address = h("input", {
    required: true,
    inputmode: "url",
    placeholder: "https://",
    spellcheck: "false",
    dir: "ltr",
  });
  const add = async () => {
    const typed = address.value.trim();
    await actions.addAddress(/^[a-z][a-z\d+-]*:(?!\d)/i.test(typed) ? typed : `https://${typed}`);
    address.value = "";
  };
  const adding = form(
    () => outcome.attempt(add),
    h("div", "inline", field(t("Add a page that you found"), address), h("button", {}, t("Add"))),
  );
  body.append(list, adding, outcome.element);
  /** @param {Evidence} item */
  const reject = ({ id, rejected }) => outcome.attempt(() => actions.reject(id, !rejected));
  let all = false;

  /** @param {Report} report */
  function show(report) {
    const { evidence, state } = report;
    const count = evidence.length;
    const shown = all ? evidence : evidence.filter((item, index) => index < FIRST_EVIDENCE || item.rejected);
    tally.textContent = String(count || "");
    const toggle = () => {
      all = !all;
      show(report);
    };
    const more = all ? t("Show fewer") : tn("Show {count} result", "Show all {count} results", { count });
    // The server will not revise a check whose evidence is incomplete.
    adding.hidden = state === "failed" || state === "cancelled";
    refresh(list, [evidence, all, state], () => [
      count
        ? h(
            "ul",
            "list",
            shown.map((item) => itemView(item, tools, reject)),
          )
        : h("p", "muted", NO_EVIDENCE[state]),
      (all || shown.length < count) && button(more, toggle, "", "all"),
    ]);
  }
  return { element, show };
}
