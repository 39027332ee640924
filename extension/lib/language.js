// Puts the screens' text, numbers and dates into the browser's language.
// The message files are imported whole, because a service worker can neither await nor import later.

import ar from "../messages/ar.js";
import es from "../messages/es.js";
import fr from "../messages/fr.js";
import pt from "../messages/pt.js";
import ru from "../messages/ru.js";

/** @typedef {Record<string, string | Record<string, string>>} Messages */
/** @typedef {Record<string, string | number>} Values */

/** @type {Map<string, Messages>} */
const MESSAGES = new Map(Object.entries({ en: {}, ar, es, fr, pt, ru }));
const PLACEHOLDER = /\{(\w+)\}/g;
const RIGHT_TO_LEFT =
  /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}\p{sc=Adlam}\u202a-\u202e]/u;

const preferred = navigator.languages.find((tag) => MESSAGES.has(tag.split("-")[0])) ?? "en";

/** The first of the browser's languages that Cutline speaks, such as `pt`. */
export const language = preferred.split("-")[0];
export const direction = language === "ar" ? "rtl" : "ltr";

/** For `Intl`. English puts the day first, and the calendar and digits are those of the server's sentences. */
export const locale = new Intl.Locale(language === "en" ? "en-GB" : preferred, {
  calendar: "gregory",
  numberingSystem: "latn",
}).toString();

const messages = MESSAGES.get(language) ?? {};
const plurals = new Intl.PluralRules(language);

/** Keeps a text's own direction from reordering the sentence around it. @param {string} text */
export const isolate = (text) =>
  direction === "rtl" || RIGHT_TO_LEFT.test(text) ? `\u2068${text}\u2069` : text;

/** @param {string | number} value */
const shown = (value) => (typeof value === "number" ? value.toLocaleString(locale) : isolate(String(value)));

/** @param {string} pattern @param {Values} values */
const filled = (pattern, values) =>
  pattern.replace(PLACEHOLDER, (whole, name) => (Object.hasOwn(values, name) ? shown(values[name]) : whole));

/** The translation of an English text, which is its own fallback. @param {string} text */
export function lookUp(text) {
  const found = messages[text];
  return typeof found === "string" ? found : text;
}

/**
 * Translates a sentence and fills in its `{placeholders}`. The text must be a literal, to be extracted.
 * @param {string} text @param {Values} [values]
 */
export const t = (text, values = {}) => filled(lookUp(text), values);

/**
 * Like `t`, for a sentence that changes with `{count}`.
 * @param {string} one @param {string} other @param {Values & {count: number}} values
 */
export function tn(one, other, values) {
  const forms = messages[other];
  const english = values.count === 1 ? one : other;
  const pattern = typeof forms === "object" ? (forms[plurals.select(values.count)] ?? forms.other) : english;
  return filled(pattern, values);
}

/**
 * Like `t`, for a sentence that holds elements, such as a link. Returns children for `h`.
 * @param {string} text @param {Record<string, string | number | Node>} values
 */
export const tNodes = (text, values) =>
  lookUp(text)
    .split(PLACEHOLDER)
    .map((part, index) => {
      if (index % 2 === 0) return part;
      const value = values[part];
      return typeof value === "object" ? value : shown(value);
    });

/** Joins names as in "a, b and c". @param {string[]} items */
export const listOf = (items) => new Intl.ListFormat(locale).format(items.map(isolate));
