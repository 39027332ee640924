// One check on the screen, as the panel and the server's page both show it: the verdict, the earliest copy
// and the words that were checked, and then a section for everything else.

import { t } from "../lib/language.js";
import { checkedBeforeView } from "./before.js";
import { caseFileView } from "./casefile.js";
import { changesView } from "./changes.js";
import { claimView } from "./claim.js";
import { collageView, isCollage } from "./collage.js";
import { comparisonView, earliestView, timelineView } from "./copies.js";
import { fill, h, icon, refresh } from "./dom.js";
import { evidenceView } from "./evidence.js";
import { findingsView } from "./findings.js";
import { keepView } from "./keep.js";
import { offerView } from "./offer.js";
import { markView, problemView, section } from "./parts.js";
import { ratingBanner } from "./rating.js";
import { reverseView } from "./reverse.js";
import { isVideo, scenesView } from "./scenes.js";
import { leadsWithAdvice, verdictView } from "./verdict.js";
import { MARKS } from "./words.js";
import { sourcesTally, sourcesView, stepsView } from "./work.js";

/** @import { Actions } from "../lib/check.js" */
/** @import { Engine } from "../lib/engines.js" */
/** @import { CheckState, Evidence, Report } from "../lib/types.js" */
/** @typedef {(engine: Engine) => Promise<void>} StartSearch Starts a reverse search, through the extension. */

/**
 * @typedef {object} Screen
 * @property {boolean} [folded] Every section starts folded.
 * @property {() => unknown} [chooseSources] Leads to where consent is given, if this screen may not take it.
 */

/**
 * Draws each state of a check into one element.
 * @param {Actions} actions @param {StartSearch} search @param {Screen} [screen]
 */
export function checkView(actions, search, screen = {}) {
  const notice = h("div", { role: "status" });
  const holder = h("div");
  const element = h("div", { class: "check", tabindex: -1 }, notice, holder);
  /** @type {ReportView | undefined} */
  let view;
  /** The sections that the user has unfolded stay so when the check is run again. @type {string[]} */
  let unfolded = [];
  // A story that is half typed outlasts a new run.
  const keep = keepView(actions);

  /** @param {CheckState} state */
  function show({ report, problem, code, searches = [] }) {
    refresh(notice, [problem, code, Boolean(report)], () => {
      if (problem)
        return problemView(problem, { code, pair: () => actions.pair(), again: () => actions.resume() });
      return !report && h("p", "waiting", markView(MARKS.running));
    });
    if (view?.id !== report?.id) {
      const focused = document.hasFocus() && holder.contains(document.activeElement);
      if (view) unfolded = view.sections.filter(({ open }) => open).map(({ className }) => className);
      view = report && new ReportView(report, actions, search, screen, keep);
      if (view && screen.folded)
        for (const fold of view.sections) fold.open = unfolded.includes(fold.className);
      fill(holder, view?.element);
      if (focused) element.focus();
    }
    if (report) view?.show(report);
    if (report) view?.reverse.show(report, searches);
  }
  return { element, show };
}

class ReportView {
  #report;
  #actions;
  /** The parts that draw themselves. @type {{element: HTMLElement, show: (report: Report) => void}[]} */
  #parts;
  #scenes = section(t("Scenes"), "scenes", true);
  #collage = section(t("The pictures in it"), "collage", true);
  #changes = section(t("What differs"), "changes", true);
  #findings = section(t("Claimed and found"), "findings", true);
  #comparison = section(t("Side by side"), "comparison", true);
  #timeline = section(t("Timeline"), "timeline", true);
  #steps = section(t("The AI model's steps"), "steps", true);
  #sources = section(t("How it was checked"), "sources", false);
  #allFindings = false;
  /** @type {string | undefined} */
  #compared;
  /** @type {Map<string | undefined, Promise<string>>} */
  #pictures = new Map();

  /**
   * @param {Report} report @param {Actions} actions @param {StartSearch} search @param {Screen} screen
   * @param {ReturnType<typeof keepView>} keep
   */
  constructor(report, actions, search, screen, keep) {
    this.id = report.id;
    this.#report = report;
    this.#actions = actions;
    this.reverse = reverseView(report, actions, search);
    const glance = [
      ratingBanner(),
      verdictView(actions),
      earliestView(this.#tools),
      claimView(actions, this.#picture(t("The picture being checked"))),
      checkedBeforeView(actions),
      offerView(actions, screen.chooseSources),
    ];
    const evidence = evidenceView(actions, this.#tools);
    const own = [caseFileView(actions, report), keep];
    this.#parts = [...glance, evidence, ...own];
    /** @param {...{element: HTMLElement}} parts */
    const elements = (...parts) => parts.map(({ element }) => element);
    this.element = h(
      "article",
      "report",
      elements(...glance, this.#scenes),
      h(
        "div",
        "columns",
        h(
          "div",
          {},
          elements(this.#collage, this.#changes, this.#findings, this.#comparison, this.#timeline),
        ),
        h("div", {}, elements(evidence, this.reverse, ...own, this.#steps, this.#sources)),
      ),
    );
  }

  get sections() {
    const sections = this.element.querySelectorAll(":scope > .section, .columns > div > .section");
    return /** @type {HTMLDetailsElement[]} */ ([...sections]);
  }

  /** @param {Report} report */
  show(report = this.#report) {
    this.#report = report;
    const { findings, evidence, steps, plugins, claim } = report;
    Object.assign(this.element.dataset, { state: report.state, verdict: report.verdict, id: report.id });
    for (const part of this.#parts) part.show(report);
    const match = evidence.find(({ id, rejected }) => id === this.#compared && !rejected);
    const changed = findings.find(({ label }) => label === "changed")?.evidence[0];
    const differing = match?.alignment?.changed.length ? match : evidence.find(({ id }) => id === changed);
    const toggle = () => {
      this.#allFindings = !this.#allFindings;
      this.show();
    };
    const advice = !leadsWithAdvice(report) && report.advice;
    const timeline = timelineView(report);
    const spending = plugins.filter(({ spent }) => spent);
    /** @type {[ReturnType<typeof section>, unknown, unknown, () => any][]} */
    const sections = [
      [
        this.#scenes,
        isVideo(report),
        [report.parts, evidence, report.state],
        () => scenesView(report, this.#tools),
      ],
      [this.#collage, isCollage(report), [report.parts, evidence], () => collageView(report, this.#tools)],
      [this.#changes, differing, differing, () => differing && changesView(differing, this.#tools)],
      [
        this.#findings,
        findings.length,
        [findings, evidence, advice, this.#allFindings],
        () => [
          advice && h("p", { class: "advice", dir: "auto" }, advice),
          ...findingsView(report, this.#allFindings, toggle),
        ],
      ],
      [this.#comparison, match, match, () => match && comparisonView(match, this.#tools)],
      [this.#timeline, timeline, [evidence, claim], () => timeline],
      [this.#steps, steps.length + spending.length, [steps, spending], () => stepsView(report)],
      [this.#sources, true, [plugins, findings], () => sourcesView(report)],
    ];
    for (const [{ element, body }, wanted, data, draw] of sections) {
      element.hidden = !wanted;
      refresh(body, data, draw);
    }
    this.#sources.tally.textContent = sourcesTally(plugins);
  }

  /** @param {string} alt @param {string} [evidence] */
  #picture(alt, evidence) {
    const image = h("img", { alt, hidden: true });
    const loading = this.#pictures.get(evidence) ?? this.#actions.picture(evidence);
    this.#pictures.set(evidence, loading);
    loading.then(
      (src) => Object.assign(image, { src, hidden: false }),
      () => {
        this.#pictures.delete(evidence);
        image.replaceWith(icon("picture"));
      },
    );
    return image;
  }

  #tools = {
    picture: this.#picture.bind(this),
    compare: (/** @type {Evidence} */ { id, alignment, rejected }) => {
      this.#compared = id;
      this.show();
      const { element } = alignment?.changed.length && !rejected ? this.#changes : this.#comparison;
      element.open = true;
      element.querySelector("summary")?.focus();
      element.scrollIntoView({ block: "nearest" });
    },
  };
}
