// The user's own verdict: the banner that leads a report, and the field in which it is given.

import { t } from "../lib/language.js";
import { h, refresh } from "./dom.js";

/** @import { Actions } from "../lib/check.js" */
/** @import { Report } from "../lib/types.js" */

const MOST_CHARACTERS = 200;

export function ratingBanner() {
  const element = h("section", "rating-banner stack tight");

  /** @param {Report} report */
  function show({ rating }) {
    element.hidden = !rating;
    refresh(element, rating, () =>
      rating ? [h("p", "small muted", t("Your rating")), h("h2", {}, h("bdi", {}, rating))] : [],
    );
  }
  return { element, show };
}

/** The field starts empty: a rating is never filled in from Cutline's verdict. @param {Actions} actions */
export function ratingEditor(actions) {
  const usual = h("datalist", { id: "usual-ratings" });
  const element = h("input", {
    dir: "auto",
    list: usual.id,
    maxlength: MOST_CHARACTERS,
    autocomplete: "off",
    placeholder: t("In your own words"),
  });
  let stored = "";
  let saving = Promise.resolve();

  /** Shows the stored rating, unless the user is in the middle of an edit. @param {string} rating */
  function show(rating) {
    if (element.value === stored) element.value = stored = rating;
  }

  async function send() {
    const sent = element.value;
    if (sent === stored) return;
    const rating = await actions.setRating(sent);
    stored = sent;
    show(rating);
  }

  /** Saves the text, after any save that is under way. Returns what to tell the user. */
  async function save() {
    await (saving = saving.then(send, send));
    return stored ? t("Your rating is saved.") : t("This check has no rating.");
  }

  /** Offers the ratings that the user has given before. */
  async function suggest() {
    usual.replaceChildren(...(await actions.ratings()).map((value) => h("option", { value })));
  }
  return { element, usual, show, save, suggest };
}
