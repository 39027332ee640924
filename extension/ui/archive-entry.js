// One entry of the archive: its picture and story, to correct or remove.

import * as archive from "../lib/archive.js";
import { t } from "../lib/language.js";
import { button, field, fill, form, h, icon, link, outcomeLine } from "./dom.js";
import { formatDay, siteOf } from "./words.js";

/** @import { Entry } from "../lib/archive.js" */

/** @param {Entry} entry @param {{removed: () => unknown, restored: () => unknown}} events */
export function entryView(entry, events) {
  const plate = h("span", "plate", icon(entry.has_picture ? "picture" : "page"));
  const story = h("div", "stack tight");
  const outcome = outcomeLine();
  const element = h("li", "stack tight", plate, story, outcome.element);
  const name = () => (entry.caption || entry.title || entry.file).slice(0, 80);

  /** @param {string} label @param {string} spoken @param {() => unknown} act */
  const control = (label, spoken, act) => Object.assign(button(label, act, "text"), { ariaLabel: spoken });

  function show() {
    const { caption, title, url, credit, file, published, archived, taken } = entry;
    const dates = [
      published && t("Published {date}", { date: formatDay(published) }),
      archived && t("First archived {date}", { date: formatDay(archived) }),
      taken && t("Taken {date}", { date: formatDay(taken) }),
    ];
    const facts = [...dates, url ? link(url, siteOf(url) ?? url) : file, credit];
    const correcting = control(t("Correct"), t("Correct the caption: {name}", { name: name() }), edit);
    fill(
      story,
      h("p", { class: caption ? "story" : "story muted", dir: "auto" }, caption || title || t("No caption")),
      h(
        "p",
        "row small muted",
        facts.map((fact) => fact && h("bdi", {}, fact)),
      ),
      h(
        "div",
        "row",
        correcting,
        control(t("Remove"), t("Remove: {name}", { name: name() }), () => outcome.attempt(remove)),
      ),
    );
    return correcting;
  }

  function edit() {
    const caption = h("textarea", { rows: 5, dir: "auto" }, entry.caption);
    const cancel = () => show().focus();
    async function store() {
      entry = await archive.correct(entry.id, caption.value);
      show().focus();
      return t("The caption is saved.");
    }
    const fields = form(
      () => outcome.attempt(store),
      field(t("Caption"), caption),
      h("div", "row", h("button", "primary", t("Save")), button(t("Cancel"), cancel)),
    );
    fields.addEventListener("keydown", (event) => event.key === "Escape" && cancel());
    outcome.element.textContent = "";
    fill(story, fields);
    caption.focus();
  }

  async function remove() {
    const { undo } = await archive.remove(entry.id);
    async function restore() {
      await archive.restore(undo ?? "");
      events.restored();
    }
    const back = control(t("Undo"), t("Undo the removal: {name}", { name: name() }), () =>
      outcome.attempt(restore),
    );
    element.classList.add("removed");
    fill(story, h("p", "row", t("Removed from the archive."), undo && back));
    back.focus();
    events.removed();
  }

  async function showPicture() {
    const picture = h("img", { src: URL.createObjectURL(await archive.thumbnail(entry.id)), alt: "" });
    picture.addEventListener("load", () => URL.revokeObjectURL(picture.src));
    fill(plate, picture);
  }

  show();
  if (entry.has_picture) void outcome.attempt(showPicture);
  return element;
}
