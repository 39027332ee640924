// Asks for access to one engine's pages, for a search that began where the browser lets nobody ask.

import { accessTo, engineNamed } from "../lib/engines.js";
import { listOf, t } from "../lib/language.js";
import { button, byId, fill, h, outcomeLine } from "./dom.js";

const engine = engineNamed(location.hash.slice(1));
const outcome = outcomeLine();

async function allow() {
  if (!(await chrome.permissions.request(accessTo(engine)))) throw new Error(t("Nothing was sent."));
  location.replace(engine.start);
}

async function cancel() {
  const tab = await chrome.tabs.getCurrent();
  if (tab?.id) await chrome.tabs.remove(tab.id);
}

fill(
  byId("question"),
  h("p", "brand", h("img", { src: "icons/logo.svg", alt: "" }), "Cutline"),
  h("h1", {}, t("Search with {engine}", { engine: engine.name })),
  h(
    "p",
    {},
    t(
      "To upload the picture and read the results, Cutline needs access to {sites}. Your browser asks once.",
      { sites: listOf(engine.hosts) },
    ),
  ),
  h(
    "div",
    "row",
    button(
      t("Allow, and send the picture to {engine}", { engine: engine.name }),
      () => outcome.attempt(allow),
      "primary",
    ),
    button(t("Cancel"), cancel),
  ),
  outcome.element,
);
