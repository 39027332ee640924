// Asks the user which words are meant, where the page does not make it clear. Nothing is sent until then.

import { direction, language, locale, t } from "../lib/language.js";
import { FONT, Layer, SHADOW, styled } from "./layer.js";

/** @import { Fields } from "../lib/types.js" */

const INK = "color: light-dark(#17202e, #e8ecf3);";
const MUTED = "color: light-dark(#545f70, #a9b3c3); font-size: 13px; font-weight: 400;";
const BUTTON = `font: inherit; ${INK} box-sizing: border-box; padding: 10px 12px; border-radius: 8px; cursor: pointer;
  border: 1px solid light-dark(#c5ccd8, #465164); background: light-dark(#f5f7fa, #232c3b); text-align: start;`;
const LONGEST_SHOWN = 280;

/** @type {Record<string, string>} */
const ORIGINS = { alt: t("The picture's description"), selection: t("Your selection") };

let abandon = () => {};

/** @template {keyof HTMLElementTagNameMap} K @param {K} tag @param {string} style @param {string} text */
const saying = (tag, style, text) => Object.assign(styled(tag, style), { textContent: text });

/** A candidate's words, and below them what tells it from the others. @param {Fields} choice */
function describe({ caption, caption_from: from = "", posted }) {
  const letters = [...caption];
  const shown = letters.length > LONGEST_SHOWN ? `${letters.slice(0, LONGEST_SHOWN).join("")}…` : caption;
  const words = saying("span", "display: block; font-weight: 400; overflow-wrap: anywhere;", shown);
  words.dir = "auto";
  const day = posted && new Date(posted).toLocaleDateString(locale, { dateStyle: "medium", timeZone: "UTC" });
  const detail = [ORIGINS[from], day].filter(Boolean).join(" · ");
  return detail ? [words, saying("span", `display: block; ${MUTED}`, detail)] : [words];
}

/**
 * Returns the fields at once, or those that the user picks from `fields.choices`.
 * @param {Fields} fields @returns {Promise<Fields | undefined>} Nothing if the user gave up.
 */
export async function settleWords({ choices, ...fields }) {
  if (!choices) return fields;
  abandon();
  const layer = new Layer();
  const dialog = styled(
    "dialog",
    `${FONT} ${SHADOW} ${INK} color-scheme: light dark; direction: ${direction}; box-sizing: border-box; border: 0;
    width: min(420px, 100vw - 24px); max-width: none; max-height: 80vh; margin: auto; margin-inline-end: 12px;
    padding: 16px; border-radius: 12px; background: light-dark(#fff, #17202e); display: grid; gap: 8px;`,
  );
  const title = t("Which words go with this picture?");
  Object.assign(dialog, { lang: language, ariaLabel: `Cutline. ${title}` });

  return new Promise((resolve) => {
    const listening = new AbortController();
    /** @param {Fields} [answer] */
    const finish = (answer) => {
      listening.abort();
      dialog.close();
      layer.remove();
      abandon = () => {};
      resolve(answer);
    };
    abandon = finish;
    /** @param {(Node | string)[]} label @param {Fields} [answer] */
    const option = (label, answer) => {
      const button = styled("button", BUTTON);
      button.append(...label);
      // A page must not be able to choose.
      button.addEventListener("click", (event) => event.isTrusted && finish(answer));
      return button;
    };
    const others = styled("div", "display: flex; flex-wrap: wrap; gap: 8px; justify-content: space-between;");
    others.append(option([t("None of these")], fields), option([t("Cancel")]));
    dialog.append(
      saying("h2", "margin: 0; font-size: 16px; font-weight: 650;", title),
      saying(
        "p",
        `margin: 0; ${MUTED}`,
        t("The page does not make it clear. Cutline will check the words that you pick."),
      ),
      ...choices.map((choice) => option(describe(choice), { ...fields, ...choice, caption_from: "chosen" })),
      others,
    );
    // A lightbox would take these keys for itself, and close or turn its page.
    /** @param {KeyboardEvent} event */
    const onKey = (event) => {
      if (!event.isTrusted) return;
      event.stopImmediatePropagation();
      const step = { ArrowDown: 1, ArrowUp: -1, Tab: event.shiftKey ? -1 : 1 }[event.key];
      if (step || event.key === "Escape") event.preventDefault();
      if (event.key === "Escape") finish();
      if (!step) return;
      const buttons = [...dialog.querySelectorAll("button")];
      buttons.at((buttons.findIndex((button) => button.matches(":focus")) + step) % buttons.length)?.focus();
    };
    addEventListener("keydown", onKey, { capture: true, signal: listening.signal });
    for (const type of ["click", "pointerdown", "mousedown"])
      dialog.addEventListener(type, (event) => event.stopPropagation());
    dialog.addEventListener("close", () => finish());
    layer.surface.append(dialog);
    dialog.showModal();
  });
}
