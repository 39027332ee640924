// The toolbar popup: the server's state, and the ways in.

import { address } from "../lib/connection.js";
import { t } from "../lib/language.js";
import { askAboutTab, showAdding } from "./adding.js";
import { byId, h, icon } from "./dom.js";
import { statusView } from "./status.js";

/** @param {import("./dom.js").Icon} name @param {string} label @param {() => Promise<unknown>} go */
const entry = (name, label, go) =>
  h("button", { type: "button", onclick: () => go().then(() => close()) }, icon(name), label);

const pick = () => askAboutTab({ type: "pick" });
const options = () => chrome.runtime.openOptionsPage();

byId("status").append(statusView((connected) => connected && showAdding(byId("adding")), options).element);
byId("menu").append(
  entry("region", t("Pick a picture or a region"), pick),
  entry("history", t("History and uploads"), async () =>
    chrome.tabs.create({ url: `${await address()}/app/app.html` }),
  ),
  entry("settings", t("Sources and options"), options),
);
