// Reads a post's time stamp, such as "3h" or "Yesterday at 9:14", in the page's language. The browser's own
// `Intl` supplies every language's words. A text is a stamp only if all of it is one.

/** @typedef {{day?: string}} Stamp `day` is YYYY-MM-DD, and absent where the stamp is as vague as "2y". */
/** @typedef {{unit: keyof typeof SECONDS, count: number, ago: boolean}} Age */

const SECONDS = { second: 1, minute: 60, hour: 3600, day: 86_400, week: NaN, month: NaN, year: NaN };
const WIDTHS = /** @type {const} */ (["long", "short", "narrow"]);
/** Enough for every plural form. */
const COUNTS = [1, 2, 3, 5, 11, 21, 100];
const CLOCK = /(?<![\d./-])\d{1,2}(?:[:.h]| h )\d\d(?::\d\d)?(?![\d/-]|\.\d)/;
const LONGEST = 70;
const segmenter = new Intl.Segmenter("en", { granularity: "word" });

/** Lower case, with Western digits. @param {string} text */
const plain = (text) =>
  text
    .normalize("NFKC")
    .replace(/\p{Cf}/gu, "")
    .replace(/[^\P{Nd}0-9]/gu, (digit) => {
      let value = 0;
      while (/\p{Nd}/u.test(String.fromCodePoint((digit.codePointAt(0) ?? 0) - value - 1))) value++;
      return String(value % 10);
    })
    .toLowerCase()
    .replace("منذ", "قبل") // Both mean "ago", and Intl knows one.
    .trim();

/** @param {string} text */
const tokens = (text) =>
  [...segmenter.segment(text.replace(/(\d)(?:st|nd|rd|th|er)\b/g, "$1").replace(/\d+|\./g, " $& "))]
    .map(({ segment }) => segment)
    .filter((segment) => /[\p{L}\d]/u.test(segment));

/** @param {string} token */
const isNumber = (token) => /^\d+$/.test(token);
/** @param {string[]} words */
const shapeOf = (words) => words.map((word) => (isNumber(word) ? "#" : word)).join(" ");

/** One language's words for ages and dates. */
class Vocabulary {
  /** @type {Map<string, Age>} */
  ages = new Map();
  /** @type {Map<string, number>} */
  months = new Map();
  /** @type {Map<string, number>} */
  weekdays = new Map();
  /** The other words of a written date, such as "de" and "年". @type {Set<string>} */
  joints = new Set();
  monthFirst = false;
  /** "am" and "pm", which some scripts join to the word before. @type {string[]} */
  periods;

  /** @param {string} language */
  constructor(language) {
    this.language = language;
    const clock = new Intl.DateTimeFormat(language, { hour: "numeric", hour12: true });
    const parts = [9, 21].flatMap((hour) => clock.formatToParts(new Date(2024, 0, 1, hour)));
    this.periods = parts.filter(({ type }) => type === "dayPeriod").map(({ value }) => plain(value));
    for (const unit of /** @type {Age["unit"][]} */ (Object.keys(SECONDS))) this.#learnAges(unit);
    // Sites shorten a unit to its initial, which in English may be another's: "2h" is two days in Indonesian.
    for (const [shape, age] of [...this.ages]) {
      const initial = /^# \p{sc=Latin}(?=\p{L}+$)/u.exec(shape)?.[0];
      if (initial && !age.ago && !this.ages.has(initial)) this.ages.set(initial, age);
    }
    for (const width of WIDTHS.slice(0, 2)) this.#learnDates(width);
  }

  /** @param {Age["unit"]} unit */
  #learnAges(unit) {
    /** @param {string} text @param {number} count @param {boolean} ago */
    const learn = (text, count, ago) => {
      const shape = shapeOf(tokens(plain(text)));
      if (!this.ages.has(shape)) this.ages.set(shape, { unit, count, ago });
    };
    for (const style of WIDTHS) {
      const length = new Intl.NumberFormat(this.language, { style: "unit", unit, unitDisplay: style });
      const age = new Intl.RelativeTimeFormat(this.language, { style });
      const named = new Intl.RelativeTimeFormat(this.language, { style, numeric: "auto" });
      for (const count of COUNTS) {
        learn(age.format(-count, unit), count, true);
        learn(length.format(count), count, false);
      }
      const counts = { second: [0], day: [0, 1, 2] }[/** @type {string} */ (unit)] ?? [];
      for (const count of counts) learn(named.format(-count, unit), count, true);
    }
  }

  /** @param {"long" | "short" | "narrow"} width */
  #learnDates(width) {
    /** @param {Intl.DateTimeFormatOptions} options */
    const format = (options) => new Intl.DateTimeFormat(this.language, { calendar: "gregory", ...options });
    const whole = format({ year: "numeric", month: width, day: "numeric" });
    const [alone, weekday] = [format({ month: width }), format({ weekday: width })];
    for (let month = 1; month <= 12; month++) {
      const date = new Date(2024, month - 1, month + 1);
      const parts = [...whole.formatToParts(date), { type: "month", value: alone.format(date) }];
      for (const { type, value } of parts) {
        const words = tokens(plain(value));
        if (type === "month" && !words.some(isNumber)) this.months.set(words.join(" "), month);
        else for (const word of words) this.joints.add(word);
      }
      const day = new Date(2024, 0, month);
      this.weekdays.set(tokens(plain(weekday.format(day))).join(" "), day.getDay());
      const order = parts.map(({ type }) => type);
      this.monthFirst = order.indexOf("month") < order.indexOf("day");
    }
  }

  /** "3h", "3 hrs ago", "an hour ago", "yesterday". @param {string[]} words @param {Date} now @returns {Stamp | undefined} */
  age(words, now) {
    const shape = shapeOf(words);
    const number = words.find(isNumber);
    let age = this.ages.get(shape) ?? this.ages.get(shape.replace(/(?<=# \p{L}{2,3})s\b/u, ""));
    // A longer stamp may open with a word such as "about", or spell out its "one".
    const rest = this.ages.get(shapeOf(words.slice(1)));
    if (rest?.ago && (number || rest.unit === "second") && !isNumber(words[0])) age ??= rest;
    const spelt = number ? [] : words.map((_, at) => this.ages.get(words.with(at, "#").join(" ")));
    age ??= spelt.find((found) => found?.ago && found.count === 1);
    if (!age) return spelt.some((found) => found?.ago) ? {} : undefined;
    const seconds = Number(number ?? age.count) * SECONDS[age.unit];
    return { day: localDay(new Date(now.getTime() - seconds * 1000)) };
  }

  /** "Jun 18", "Tuesday, 18 June 2024", "6月18日". @param {string[]} words @param {Date} now */
  date(words, now) {
    const numbers = words.filter(isNumber).map(Number);
    const names = words.filter((word) => !isNumber(word) && !this.joints.has(word));
    const splits = [0, 1, 2].filter((at) => at === 0 || this.weekdays.has(names.slice(0, at).join(" ")));
    const rests = splits.map((at) => names.slice(at).join(" "));
    const named = rests.map((rest) => this.#month(rest)).find(Boolean);
    const year = numbers.find((number) => number > 1900);
    const others = numbers.filter((number) => number !== year);
    if (named) return others.length === 1 ? dated(year, named, others[0], now) : undefined;
    if (others.length !== 2 || !rests.includes("") || words.every(isNumber)) return undefined;
    const [month, day] = this.monthFirst ? others : others.toReversed();
    return dated(year, month, day, now);
  }

  /** A month by its name, however far that is shortened. @param {string} name */
  #month(name) {
    const opened = new Set(
      [...this.months].filter(([full]) => full.startsWith(name)).map(([, month]) => month),
    );
    return this.months.get(name) ?? (name.length > 2 && opened.size === 1 ? [...opened][0] : undefined);
  }

  /** @param {string[]} words @param {Date} now */
  weekday(words, now) {
    const weekday = this.weekdays.get(words.join(" "));
    if (weekday === undefined) return undefined;
    const back = (now.getDay() - weekday + 7) % 7 || 7;
    return { day: localDay(new Date(now.getFullYear(), now.getMonth(), now.getDate() - back)) };
  }
}

/** @type {Map<string, Vocabulary>} */
const vocabularies = new Map();

/** @param {string} language @returns {Vocabulary} */
function vocabularyOf(language) {
  let vocabulary = vocabularies.get(language);
  try {
    vocabulary ??= new Vocabulary(language.replace("_", "-"));
  } catch {
    vocabulary = vocabularyOf("en"); // The page's tag is no language.
  }
  vocabularies.set(language, vocabulary);
  return vocabulary;
}

/** @param {Date} date @returns {string | undefined} */
export const localDay = (date) =>
  new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toJSON()?.slice(0, 10);

/**
 * Without a year, the last such day.
 * @param {number | undefined} year @param {number} month @param {number} day @param {Date} now
 * @returns {Stamp | undefined}
 */
function dated(year, month, day, now) {
  const ahead = new Date(now.getFullYear(), month - 1, day - 1) > now;
  // Thailand's years run 543 ahead.
  const full = year ? (year > 2400 ? year - 543 : year) : now.getFullYear() - Number(ahead);
  const date = new Date(full, month - 1, day);
  return date.getMonth() === month - 1 && date.getDate() === day ? { day: localDay(date) } : undefined;
}

/** A date in figures alone. @param {string} text @param {Vocabulary} vocabulary @param {Date} now */
function inFigures(text, { language, monthFirst }, now) {
  const [, first, mark, second, third] = /^(\d+)([./-]) ?(\d\d?)\2 ?(\d+)[.,]?$/.exec(text) ?? [];
  if (!first) return undefined;
  const [a, b, c] = [first, second, third].map(Number);
  if (first.length === 4) return dated(a, b, c, now);
  if (![2, 4].includes(third.length)) return undefined;
  const year = c < 100 ? 2000 + c : c;
  const [dayFirst, other] = [dated(year, b, a, now), mark === "." ? undefined : dated(year, a, b, now)];
  if (!dayFirst || !other || a === b) return dayFirst ?? other;
  // Themes call a site English, or American, by default, so that label does not settle the order.
  return /^en(-us)?$/i.test(language) ? {} : monthFirst ? other : dayFirst;
}

/** @param {string} text @param {Vocabulary} vocabulary @param {Date} now @param {boolean} expected */
function readPart(text, vocabulary, now, expected) {
  const [before, after] = text.split(CLOCK).map((part) => part.trim());
  const timed = after !== undefined;
  if (timed && before && after.length > 10) return undefined;
  const period = (timed && vocabulary.periods.find((it) => before.endsWith(it))) || "";
  const day = before.slice(0, before.length - period.length);
  const words = tokens(day || after || "");
  const figures = /\d+([./-]) ?\d\d?\1 ?\d+/.exec(day || after || "")?.[0];
  if (figures && words.length <= (timed ? 5 : 3)) return inFigures(figures, vocabulary, now);
  const [, month, date] = (expected && /^(\d\d?)-(\d\d?)$/.exec(text)) || [];
  if (month) return dated(undefined, Number(month), Number(date), now);
  // Between a day and its time stand up to two words, such as "a las".
  for (const spare of timed ? [0, 1, 2] : [0]) {
    const kept = day ? words.slice(0, Math.max(0, words.length - spare)) : words.slice(spare);
    const found =
      vocabulary.age(kept, now) ??
      vocabulary.date(kept, now) ??
      (timed || expected ? vocabulary.weekday(kept, now) : undefined);
    if (found) return found;
  }
  return undefined;
}

/**
 * Reads a stamp, which may share its line with a name or a count, as in "Ann · 3h".
 * @param {string} text
 * @param {string} language
 * @param {{now?: Date, expected?: boolean}} [options] `expected` says that the markup calls it a stamp.
 * @returns {Stamp | undefined}
 */
export function readStamp(text, language, { now = new Date(), expected = false } = {}) {
  if (text.length > LONGEST) return undefined;
  // "3M" counts views, not minutes.
  const parts = text.split(/[·•|⋅・()]| [-–—] /).filter((part) => !/^\s*\d+\s?M\s*$/.test(part));
  const stamps = parts.map(plain).map((part) => {
    const tongues = [language || "en", "en"].map(vocabularyOf);
    return tongues.map((vocabulary) => readPart(part, vocabulary, now, expected)).find(Boolean);
  });
  const prose = parts.some((part, at) => !stamps[at] && part.trim().split(/\s+/).length > 4);
  return prose && !expected ? undefined : stamps.find(Boolean);
}
