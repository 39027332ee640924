// The options page, which is also the first run: pairing, consent for each source, and site access.

import { address, setAddress } from "../lib/connection.js";
import { t } from "../lib/language.js";
import * as offering from "../lib/offer.js";
import { button, byId, field, fill, form, h, outcomeLine } from "./dom.js";
import { welcomeView } from "./offer.js";
import { showSources } from "./sources.js";
import { statusView } from "./status.js";

const EVERY_SITE = { origins: ["<all_urls>"] };

const listSources = () => showSources(byId("sources"), welcome.load);
const welcome = welcomeView(offering, listSources);
const showServer = () => Promise.all([welcome.load(), listSources()]);

const status = statusView((connected) => {
  byId("sources").hidden = byId("welcome").hidden = !connected;
  if (connected) void showServer();
});

const typed = h("input", { value: await address(), dir: "ltr", spellcheck: "false", inputmode: "url" });
const outcome = outcomeLine();

async function move() {
  typed.value = await setAddress(typed.value);
  await status.look();
  await showServer();
  return t("Saved.");
}

byId("welcome").append(welcome.element);
byId("status").append(status.element);
byId("address").append(
  form(
    () => outcome.attempt(move),
    h("div", "inline", field(t("Server address"), typed), h("button", {}, t("Save address"))),
    outcome.element,
  ),
);

async function showAccess() {
  const allowed = await chrome.permissions.contains(EVERY_SITE);
  const change = () =>
    allowed ? chrome.permissions.remove(EVERY_SITE) : chrome.permissions.request(EVERY_SITE);
  const label = allowed ? t("Withdraw access to all sites") : t("Allow access to all sites");
  fill(
    byId("access"),
    button(label, () => change().then(showAccess), "", "access"),
  );
}

await showAccess();

const commands = (await chrome.commands.getAll()).filter(({ description }) => description);
fill(
  byId("shortcuts"),
  commands.map(({ description, shortcut }) =>
    h("li", "row spread", description, shortcut ? h("kbd", {}, shortcut) : t("No shortcut")),
  ),
);
