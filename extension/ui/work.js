// What the plugins did. Only here are they named.

import { isolate, locale, t, tn } from "../lib/language.js";
import { h } from "./dom.js";
import { markView } from "./parts.js";
import { MARKS, titleOf } from "./words.js";

/** @import { PluginRun, Report } from "../lib/types.js" */

/** @type {Record<string, string>} */
const KINDS = { retriever: t("Searches"), scorer: t("Weighs the evidence"), reasoner: t("Reasons") };
const SECONDS = new Intl.NumberFormat(locale, {
  style: "unit",
  unit: "second",
  unitDisplay: "narrow",
  maximumFractionDigits: 1,
});

/** @param {PluginRun} run */
export const hasFailed = ({ status }) => status === "failed" || status === "timed-out";

/** @param {Report} report */
export function stepsView({ steps, plugins }) {
  const list = steps.map(({ title, text }) =>
    h("li", {}, h("h4", { dir: "auto" }, title), text && h("p", { class: "muted", dir: "auto" }, text)),
  );
  const costs = plugins.flatMap(({ name, spent }) => {
    if (!spent) return [];
    const used = t("{name} spent {calls}, {tokens} and {time}.", {
      name: titleOf(name),
      calls: tn("{count} call", "{count} calls", { count: spent.calls }),
      tokens: tn("{count} token", "{count} tokens", { count: spent.tokens }),
      time: SECONDS.format(spent.seconds),
    });
    const dropped = tn(
      "Dropped {count} citation that no source holds.",
      "Dropped {count} citations that no source holds.",
      { count: spent.dropped },
    );
    return h("p", "small muted", used, spent.dropped > 0 && ` ${dropped}`);
  });
  return [list.length > 0 && h("ol", "events", list), ...costs];
}

/** @param {PluginRun[]} runs */
export function sourcesTally(runs) {
  const used = runs.filter(({ status }) => status !== "skipped").length;
  const values = { used, all: runs.length, failed: runs.filter(hasFailed).length };
  return values.failed
    ? t("{used} of {all} used, {failed} failed", values)
    : t("{used} of {all} used", values);
}

/** @param {Report} report */
export function sourcesView({ plugins, findings }) {
  /** @param {PluginRun} run */
  const rank = (run) => (hasFailed(run) ? 0 : run.status === "skipped" ? 2 : 1);
  const rows = plugins
    .toSorted((a, b) => rank(a) - rank(b))
    .map(({ name, kind, status, seconds, detail }) => {
      const mark =
        status === "empty" && kind !== "retriever"
          ? { ...MARKS.empty, label: t("Nothing to add") }
          : MARKS[status];
      const took = status !== "running" && status !== "skipped" && SECONDS.format(seconds);
      const said = findings
        .filter(({ plugin }) => plugin === name && kind !== "retriever")
        .map(({ text }) => text);
      return h(
        "li",
        "source",
        h(
          "div",
          "row spread",
          h(
            "span",
            "row",
            h("strong", {}, titleOf(name)),
            h(
              "span",
              "small muted",
              [titleOf(name) === name ? KINDS[kind ?? ""] : isolate(name), took].filter(Boolean).join(" · "),
            ),
          ),
          markView(mark),
        ),
        [detail, ...said].map((text) => text && h("p", { class: "small muted", dir: "auto" }, text)),
      );
    });
  return [
    h("ul", "list compact", rows),
    h(
      "p",
      "limits small muted",
      t(
        "Cutline compares a caption with sources. It does not detect editing or generated pictures, except by comparing copies.",
      ),
    ),
  ];
}
