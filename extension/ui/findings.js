// The caption with its disputed words marked, and what each finding sets against it.

import { t, tn } from "../lib/language.js";
import { button, h, link } from "./dom.js";
import { markView } from "./parts.js";
import { MARKS, nameOf } from "./words.js";

/** @import { Finding, Report } from "../lib/types.js" */

const FIRST_FINDINGS = 5;
const WITHHOLDING = ["changed", "added-words", "declared-generated"];
const ORDER = ["contradicts", "supports", "neutral"];
/** @type {Record<string, string>} */
const ASPECTS = { who: t("Who"), where: t("Where"), when: t("When"), what: t("What") };
/** How a finding was reached. @type {Record<string, string>} */
const BASES = {
  rating: t("A fact-checker's rating"),
  model: t("All the evidence together"),
  reasoning: t("An AI model's reading"),
  opinion: t("An AI model's guess"),
  fit: t("How the words fit the picture"),
};

/** These two never decide a verdict, so they are not shown as if they did. @param {Finding} finding */
export const weighs = ({ basis }) => basis !== "opinion" && basis !== "fit";

/** @param {Report} report */
export function markedCaption({ claim, findings }) {
  const spans = findings.flatMap((finding) =>
    finding.stance === "contradicts" && weighs(finding) && finding.caption_span ? [finding.caption_span] : [],
  );
  /** @type {{marked: boolean, text: string}[]} */
  const runs = [];
  for (const [index, character] of [...claim.caption].entries()) {
    const marked = spans.some(([start, end]) => start <= index && index < end);
    const last = runs.at(-1);
    if (last?.marked === marked) last.text += character;
    else runs.push({ marked, text: character });
  }
  return runs.map(({ marked, text }) =>
    marked ? h("mark", { title: t("A source disagrees with this") }, text) : text,
  );
}

/**
 * Those that take a side come first, and the rest wait behind a button.
 * @param {Report} report @param {boolean} all @param {() => void} toggle
 */
export function findingsView(report, all, toggle) {
  /** @param {Finding} finding */
  const rank = (finding) => (weighs(finding) ? ORDER.indexOf(finding.stance) : ORDER.length);
  // On each side, a named conflict or a rating says more than a model's estimate.
  const findings = report.findings.toSorted(
    (a, b) => rank(a) - rank(b) || Number(a.basis === "model") - Number(b.basis === "model"),
  );
  const sided = findings.filter(({ stance, label }) => stance !== "neutral" || WITHHOLDING.includes(label));
  const first = (sided.length ? sided : findings).slice(0, FIRST_FINDINGS);
  const more = tn("Show {count} finding", "Show all {count} findings", { count: findings.length });
  return [
    h(
      "ul",
      "list",
      (all ? findings : first).map((finding) => findingView(finding, report)),
    ),
    first.length < findings.length &&
      h("div", "row", button(all ? t("Show fewer") : more, toggle, "text", "all")),
  ];
}

/** @param {Finding} finding @param {Report} report */
function findingView(finding, { claim, evidence }) {
  const mark = MARKS[weighs(finding) ? finding.stance : finding.basis === "opinion" ? "opinion" : "neutral"];
  const claimed = finding.caption_span && [...claim.caption].slice(...finding.caption_span).join("");
  const cited = finding.evidence.flatMap((id) => evidence.find((item) => item.id === id) ?? []).slice(0, 3);
  const about = [ASPECTS[finding.aspect ?? ""], BASES[finding.basis]].filter(Boolean).join(" · ");
  /** @param {string} term @param {string} words */
  const side = (term, words) => h("div", {}, h("dt", {}, term), h("dd", { dir: "auto" }, words));
  return h(
    "li",
    "finding stack",
    h("div", "row spread", markView(mark), h("span", "small muted", about)),
    h("p", { dir: "auto" }, finding.text),
    finding.basis === "opinion" &&
      h("p", "small muted", t("No evidence backs this, and it does not affect the verdict.")),
    claimed &&
      finding.found &&
      h("dl", "versus", side(t("Claimed"), claimed), side(t("Found"), finding.found)),
    finding.quote && h("blockquote", { dir: "auto" }, `“${finding.quote}”`),
    cited.length > 0 &&
      h(
        "p",
        "small cited",
        cited.flatMap((item, index) => [index > 0 && " · ", link(item.url, nameOf(item))]),
      ),
  );
}
