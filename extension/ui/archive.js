// The user's archive: add to it, and browse and search it as pictures.

import * as archive from "../lib/archive.js";
import { t, tn } from "../lib/language.js";
import { entryView } from "./archive-entry.js";
import { importView } from "./archive-import.js";
import { button, fill, h, outcomeLine } from "./dom.js";

const TYPING_MILLISECONDS = 150;

export function archiveView() {
  const label = t("Search the archive");
  const words = h("input", { type: "search", dir: "auto", "aria-label": label, placeholder: label });
  const tally = h("p", { class: "muted", role: "status" });
  const grid = h("ul", "gallery");
  const more = button(t("Show more"), () => load(true));
  const outcome = outcomeLine();
  const adding = importView(() => load());
  let [total, loaded, loads] = [0, 0, 0];
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let typing;

  function showTally() {
    const none = words.value ? t("No entry matches.") : t("The archive is empty.");
    tally.textContent = total ? tn("{count} entry", "{count} entries", { count: total }) : none;
    more.hidden = loaded >= total;
  }

  const events = {
    removed() {
      [total, loaded] = [total - 1, loaded - 1];
      showTally();
    },
    async restored() {
      await load();
      grid.querySelector("button")?.focus();
    },
  };

  /** @param {boolean} [next] Adds the next page, and does not start over. */
  function load(next = false) {
    const mine = ++loads;
    return outcome.attempt(async () => {
      const page = await archive.entries(words.value, next ? loaded : 0);
      if (mine !== loads) return;
      const views = page.entries.map((entry) => entryView(entry, events));
      [total, loaded] = [page.total, (next ? loaded : 0) + views.length];
      if (next) grid.append(...views);
      else fill(grid, views);
      if (next) views[0]?.querySelector("button")?.focus();
      showTally();
    });
  }

  words.addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(load, TYPING_MILLISECONDS);
  });
  more.hidden = true;
  const browsing = h("div", "stack", words, outcome.element, tally, grid, h("div", "row", more));
  return {
    element: h("div", "groups", adding.element, browsing),
    receive: adding.receive,
    load: () => Promise.all([load(), adding.look()]),
  };
}
