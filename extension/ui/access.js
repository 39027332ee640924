// Asks before a picture goes to an engine: where the browser has yet to grant access to that engine's pages,
// and for a search that began in a frame that a web page may have disguised.

import { accessTo, engineNamed } from "../lib/engines.js";
import { listOf, t } from "../lib/language.js";
import { button, byId, fill, h, outcomeLine } from "./dom.js";
import { ask } from "./link.js";
import { SHOWN_MILLISECONDS } from "./sight.js";

const engine = engineNamed(location.hash.slice(1));
const granted = await chrome.permissions.contains(accessTo(engine));
const outcome = outcomeLine();
const picture = h("img", { class: "to-send", alt: t("The picture being checked"), hidden: true });
const label = granted
  ? t("Send picture to {engine}", { engine: engine.name })
  : t("Allow, and send the picture to {engine}", { engine: engine.name });
const agree = button(label, () => outcome.attempt(send), "primary");
let sending = false;
/** @type {ReturnType<typeof setTimeout> | undefined} */
let timer;

async function send() {
  if (sending) return;
  sending = true;
  try {
    if (!(await chrome.permissions.request(accessTo(engine)))) throw new Error(t("Nothing was sent."));
    await ask("send", { engine: engine.id });
  } catch (error) {
    sending = false;
    throw error;
  }
}

async function cancel() {
  const tab = await chrome.tabs.getCurrent();
  if (tab?.id) await chrome.tabs.remove(tab.id);
}

function delayAgreement() {
  agree.disabled = true;
  clearTimeout(timer);
  if (!document.hidden) timer = setTimeout(() => (agree.disabled = false), SHOWN_MILLISECONDS);
}

await outcome.attempt(async () => void Object.assign(picture, { src: await ask("picture"), hidden: false }));
delayAgreement();
document.addEventListener("visibilitychange", delayAgreement);
fill(
  byId("question"),
  h("p", "brand", h("img", { src: "icons/logo.svg", alt: "" }), "Cutline"),
  h("h1", {}, t("Search with {engine}", { engine: engine.name })),
  picture,
  h(
    "p",
    {},
    granted
      ? t("Cutline asks again here, because a web page can disguise the buttons of the panel.")
      : t(
          "To upload the picture and read the results, Cutline needs access to {sites}. Your browser asks once.",
          { sites: listOf(engine.hosts) },
        ),
  ),
  h("div", "row", agree, button(t("Cancel"), cancel)),
  outcome.element,
);
