// Past checks: search, filter, reopen, delete.

import { t, tn } from "../lib/language.js";
import * as server from "../lib/server.js";
import { button, fill, h, iconButton, outcomeLine } from "./dom.js";
import { entryLines } from "./entry.js";
import { filtersView } from "./filters.js";

/** @import { HistoryEntry } from "../lib/types.js" */

/** @param {(id: string) => void} deleted */
export function historyView(deleted) {
  const label = t("Search history");
  const words = h("input", { type: "search", dir: "auto", "aria-label": label, placeholder: label });
  const filters = filtersView(list);
  const tally = h("p", { class: "muted", role: "status" });
  const holder = h("div", "stack");
  const outcome = outcomeLine();
  /** @type {HistoryEntry[]} */
  let entries = [];
  let loads = 0;

  /** @param {boolean} [more] Adds the next page, and does not start over. */
  function list(more = false) {
    const mine = ++loads;
    const query = filters.query();
    const kept = more ? entries : [];
    return outcome.attempt(async () => {
      const { checks, total } = await server.history(words.value, kept.length, query);
      if (mine !== loads) return;
      // A check that was made meanwhile pushes one that is already listed onto the next page.
      entries = [...kept, ...checks.filter(({ id }) => !kept.some((entry) => entry.id === id))];
      tally.textContent = tallyOf(total, [words.value, ...Object.values(query)].some(Boolean));
      fill(
        holder,
        entries.length > 0 && h("ul", "entries", entries.map(entryView)),
        kept.length + checks.length < total && button(t("Show older"), () => list(true)),
      );
      if (more) holder.querySelectorAll("a")[kept.length]?.focus();
    });
  }

  /** Reads the history again, after a check was made, rated or deleted. */
  async function load() {
    if (await list()) await outcome.attempt(async () => filters.offer(await server.ratings()));
  }

  /** @param {HistoryEntry} entry */
  function entryView(entry) {
    const caption = entry.caption || t("No caption");
    const remove = async () => {
      const question = t("Delete this check, with its rating, note, pictures and evidence?");
      if (!confirm(`${question}\n\n${caption.slice(0, 200)}`)) return;
      if (!(await outcome.attempt(async () => void (await server.deleteCheck(entry.id))))) return;
      deleted(entry.id);
      await load();
      words.focus();
    };
    const href = `#${entry.id}`;
    const attributes = { href, class: "stack tight", "aria-current": location.hash === href && "page" };
    return h(
      "li",
      {},
      h("a", { ...attributes, "data-key": entry.id }, entryLines(entry)),
      iconButton("remove", t("Delete: {caption}", { caption: caption.slice(0, 80) }), remove),
    );
  }

  words.addEventListener("input", () => list());
  return { element: h("div", "stack", words, filters.element, outcome.element, tally, holder), load };
}

/** @param {number} count @param {boolean} narrowed */
function tallyOf(count, narrowed) {
  if (!narrowed) return count ? "" : t("No checks yet.");
  return count ? tn("{count} check matches.", "{count} checks match.", { count }) : t("No check matches.");
}
