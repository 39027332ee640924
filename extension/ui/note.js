// The user's note on a check. The same note may be open in several tabs.

import { t } from "../lib/language.js";
import { h } from "./dom.js";

/** @import { Actions } from "../lib/check.js" */

const SAVED = t("The note is saved.");
const MERGED = t("This note was also changed elsewhere. Both texts are saved, as shown above.");

/** @param {Actions} actions @param {string} stored */
export function noteEditor(actions, stored) {
  const element = h("textarea", { rows: 3, dir: "auto" }, stored);
  /** `stored` as the text area holds it, which changes line endings. */
  let previous = element.value;
  let outcome = SAVED;
  let saving = Promise.resolve(SAVED);

  /** Shows the stored note, unless the user is in the middle of an edit. @param {string} note */
  function show(note) {
    if (element.value !== previous || note === stored) return;
    element.value = stored = note;
    previous = element.value;
    element.rows = Math.min(Math.max(3, note.split("\n").length + 1), 12);
  }

  async function send() {
    const sent = element.value;
    if (sent === previous) return outcome;
    // The server is told what this edit began from, and keeps any change made since.
    const note = await actions.setNote(sent, stored);
    previous = stored = sent;
    show(note);
    return (outcome = note === sent ? SAVED : MERGED);
  }

  /** Saves the text, after any save that is under way. Returns what to tell the user. */
  const save = () => (saving = saving.then(send, send));

  addEventListener("beforeunload", (event) => {
    if (element.isConnected && element.value !== previous) event.preventDefault();
  });
  return { element, show, save };
}
