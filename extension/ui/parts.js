// Pieces that several screens share.

import { t, tNodes } from "../lib/language.js";
import { button, h, icon } from "./dom.js";
import { MARKS } from "./words.js";

/** @import { Problem } from "../lib/types.js" */
/** @import { Mark } from "./words.js" */

/** A state in words and as a shape, so that nothing rests on colour. @param {Mark} mark */
export const markView = (mark) => h("span", `mark ${mark.tone}`, icon(mark.icon), mark.label);

/** @param {string} line */
const command = (line) => h("code", {}, line);

const TITLES = {
  down: t("The Cutline server is not running"),
  unpaired: t("Pair with the server"),
  busy: t("The server is busy"),
  missing: t("There is no check to show"),
  refused: t("The server could not do that"),
};

/**
 * What is wrong, and what to do about it.
 * @param {Problem} problem
 * @param {{code?: string, pair: () => unknown, again: () => unknown}} ways
 */
export function problemView({ kind, message }, { code, pair, again }) {
  /** @type {import("./dom.js").Child[]} */
  const body = [];
  if (kind === "down") {
    body.push(
      h(
        "p",
        {},
        tNodes("Run {command} in a terminal, once. It starts Cutline now and at each login.", {
          command: command("cutline service install"),
        }),
      ),
      h(
        "p",
        "muted",
        tNodes(
          "If you have done that, {status} says what went wrong. To start it just this once, use {serve}.",
          { status: command("cutline service status"), serve: command("cutline serve") },
        ),
      ),
      h("p", "muted", `${message} ${t("This carries on by itself once the server is up.")}`),
    );
  } else if (kind === "unpaired" && code) {
    body.push(
      h("p", {}, t("A new tab opens. Approve the request there if it shows this code.")),
      h("p", "pairing-code", code.replace(/^.{3}/, "$& ")),
      h(
        "p",
        "muted",
        tNodes("If no tab opens, run {command} in a terminal.", { command: command(`cutline pair ${code}`) }),
      ),
    );
  } else if (kind === "unpaired") {
    body.push(
      h("p", {}, `${message} ${t("Pairing takes one approval, and lasts.")}`),
      h("div", "row", button(t("Pair"), pair, "primary")),
    );
  } else {
    body.push(
      h("p", { dir: "auto" }, message),
      kind === "refused" && h("div", "row", button(t("Try again"), again)),
    );
  }
  return h(
    "div",
    `problem stack problem-${kind}`,
    h("h2", "row", icon(MARKS[kind].icon), TITLES[kind]),
    body,
  );
}

/** A heading that folds its content away. @param {string} title @param {string} name @param {boolean} open */
export function section(title, name, open) {
  const tally = h("span", "tally");
  const body = h("div", "stack");
  const element = h(
    "details",
    { class: `section ${name}`, open },
    h("summary", {}, h("h3", {}, title), tally),
    body,
  );
  return { element, body, tally };
}
