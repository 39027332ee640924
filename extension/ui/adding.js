// The popup's way to add the results on the current page to a check.

import { t, tn } from "../lib/language.js";
import * as server from "../lib/server.js";
import { field, fill, form, h, outcomeLine } from "./dom.js";

const RECENT_CHECKS = 10;

/** @param {object} message */
export async function askAboutTab(message) {
  const [tab] = await chrome.tabs.query({ active: true, currentWindow: true });
  const { value, error } = await chrome.runtime.sendMessage({ ...message, tab: tab.id });
  if (error) throw new Error(error);
  return value;
}

/** Offers the recent checks, and first the one that this tab searched for. @param {HTMLElement} element */
export async function showAdding(element) {
  const [{ offline }, { checks }, searched] = await Promise.all([
    server.status(),
    server.history("", 0),
    askAboutTab({ type: "searched" }),
  ]);
  const open = checks
    .filter(({ state }) => state === "running" || state === "done")
    .filter(({ id }, index) => index < RECENT_CHECKS || id === searched);
  element.hidden = offline || !open.length;
  const options = open.map(({ id, caption }) =>
    h(
      "option",
      { value: id, dir: "auto", selected: id === searched },
      caption.slice(0, 80) || t("No caption"),
    ),
  );
  const choice = h("select", {}, options);
  const outcome = outcomeLine();
  const add = async () => {
    const count = await askAboutTab({ type: "add", check: choice.value });
    return tn(
      "Cutline is comparing {count} link. Go back to your check for the verdict.",
      "Cutline is comparing {count} links. Go back to your check for the verdict.",
      { count },
    );
  };
  const submit = h("button", {}, t("Add this page's results to the check"));
  fill(
    element,
    form(() => outcome.attempt(add), field(t("Which check"), choice), submit, outcome.element),
  );
}
