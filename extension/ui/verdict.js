// The verdict and its one sentence, with the way to stop the check or run it again.

import { t, tn } from "../lib/language.js";
import { button, h, icon, outcomeLine, refresh } from "./dom.js";
import { weighs } from "./findings.js";
import { markView } from "./parts.js";
import { MARKS, markOf } from "./words.js";
import { hasFailed } from "./work.js";

/** @import { Actions } from "../lib/check.js" */
/** @import { PluginRun, Report } from "../lib/types.js" */

/** @type {Record<string, string>} */
const CATEGORIES = {
  "out-of-context": t("Out of context"),
  miscaptioned: t("Miscaptioned"),
  "false-connection": t("False connection"),
  manipulated: t("Manipulated"),
  satire: t("Satire"),
};

/** @param {PluginRun[]} runs */
const countSources = (runs) => runs.filter(({ kind }) => kind === "retriever").length;

/** What is missing from a check. The details name the plugins. @param {PluginRun[]} plugins */
function gapsOf(plugins) {
  const failed = plugins.filter(hasFailed);
  const count = countSources(failed);
  return [
    count > 0 &&
      tn("{count} source could not be searched.", "{count} sources could not be searched.", { count }),
    count < failed.length && t("Part of the analysis did not finish."),
  ].filter(Boolean);
}

/** @param {PluginRun[]} plugins */
function progressOf(plugins) {
  const count = countSources(plugins.filter(({ status }) => status === "running"));
  return count ? tn("Waiting for {count} source", "Waiting for {count} sources", { count }) : t("Checking…");
}

/** @param {Report} report */
function tagOf({ state, category }) {
  if (state === "done") return category && CATEGORIES[category];
  return state === "running" ? t("Provisional") : t("Not finished");
}

/**
 * Advice gives the next step or a reason for doubt. It is folded away only where a caption is ruled out,
 * unopposed, by known sources that were compared and read.
 * @param {Report} report
 */
export function leadsWithAdvice({ state, verdict, findings, evidence }) {
  if (state !== "done" || verdict !== "misleading") return true;
  return findings
    .filter((finding) => weighs(finding) && finding.stance !== "neutral")
    .some(({ stance, evidence: [cited] }) => {
      const item = evidence.find(({ id }) => id === cited);
      return stance === "supports" || !item?.same_image || item.fetch_error || item.source === "unlisted";
    });
}

/** @param {Actions} actions */
export function verdictView(actions) {
  const words = h("div", { class: "stack tight", role: "status" });
  const controls = h("div", "row spread");
  const outcome = outcomeLine();
  const element = h("section", { "aria-label": t("Verdict") }, words, controls, outcome.element);

  /** @param {Report} report */
  function show(report) {
    const { state, verdict, summary, plugins, rating } = report;
    const running = state === "running";
    const mark = running ? MARKS[verdict] : markOf(report);
    element.className = `verdict stack ${running ? "plain provisional" : mark.tone}`;
    element.classList.toggle("second", Boolean(rating));
    const [tag, gaps] = [tagOf(report), gapsOf(plugins)];
    const advice = !running && leadsWithAdvice(report) && report.advice;
    refresh(words, [mark, tag, summary, advice, gaps, Boolean(rating)], () => [
      rating && h("p", "small muted", t("Cutline's automatic verdict")),
      h("div", "row", h("h2", "row", icon(mark.icon), mark.label), tag && h("span", "chip", tag)),
      h("p", { class: "summary", dir: "auto" }, summary),
      advice && h("p", { class: "advice", dir: "auto" }, advice),
      gaps.length > 0 && h("p", "small failures", gaps.join(" ")),
    ]);
    const progress = running && progressOf(plugins);
    refresh(controls, progress, () =>
      progress
        ? [
            markView({ ...MARKS.running, label: progress }),
            button(t("Cancel"), () => outcome.attempt(() => actions.cancel()), "text", "run"),
          ]
        : button(t("Run again"), () => outcome.attempt(() => actions.retry({})), "text", "run"),
    );
  }
  return { element, show };
}
