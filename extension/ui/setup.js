// A plugin's set-up: it looks only when the button is pressed, and lists what it found to choose from.

import { t } from "../lib/language.js";
import * as server from "../lib/server.js";
import { button, fill, h, outcomeLine } from "./dom.js";

/** @import { Plugin } from "../lib/types.js" */

/** @param {Plugin} plugin @param {(settings: object) => Promise<unknown>} save */
export function setupView({ name, setup }, save) {
  if (!setup) return null;
  const found = h("div");
  const outcome = outcomeLine();

  /** @param {string} label @param {object} settings */
  async function choose(label, settings) {
    await save(settings);
    fill(found);
    start.focus();
    return t("Chose {name}.", { name: label });
  }

  async function look() {
    fill(found);
    outcome.element.textContent = t("Looking…");
    const { choices, detail } = await server.suggestSettings(name);
    if (!choices.length) throw new Error(detail);
    const rows = choices.map(({ label, settings }) => {
      const use = button(t("Use"), () => outcome.attempt(() => choose(label, settings)));
      use.setAttribute("aria-label", t("Use {name}", { name: label }));
      return h("li", "row spread", h("span", { dir: "auto" }, label), use);
    });
    fill(found, h("ul", "list compact", rows));
    return t("Found {count}. Choose one.", { count: choices.length });
  }

  const start = button(setup, () => outcome.attempt(look));
  return h("div", "stack", h("div", "row", start), outcome.element, found);
}
