// Adds files to the archive: what was chosen, how far it has come, and what was skipped.

import { importStatus, startImport, stopImport } from "../lib/archive.js";
import { isList, together } from "../lib/files.js";
import { listOf, t, tn } from "../lib/language.js";
import { dateOrderChoice, dropZone } from "./choosing.js";
import { button, fill, h, outcomeLine, refresh } from "./dom.js";

/** @import { Import } from "../lib/archive.js" */
/** @import { Chosen } from "../lib/files.js" */

/** @type {Record<string, string>} */
const STAGES = {
  receiving: t("Copying the files…"),
  looking: t("Looking through the files…"),
  indexing: t("Indexing what the archive already holds…"),
  adding: t("Adding…"),
  finishing: t("Finishing…"),
};
const LOOK_MILLISECONDS = 600;
const NAMED = 3;

/** @param {() => unknown} ended */
export function importView(ended) {
  /** @type {Chosen[]} */
  let files = [];
  /** @type {Record<string, string>} */
  let options = {};
  /** How many files are on their way. */
  let sending = 0;
  let running = false;
  let upload = new AbortController();
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let timer;

  const outcome = outcomeLine();
  const ready = h("div", "stack");
  const stage = h("p", { role: "status", tabindex: -1 });
  const progress = h("progress", { "aria-label": t("Progress") });
  const counts = h("p", "row counts");
  const stop = button(t("Stop"), () => outcome.attempt(halt));
  const problems = h("div");
  const state = h(
    "div",
    { class: "stack", hidden: true },
    stage,
    progress,
    counts,
    h("div", "row", stop),
    problems,
  );
  const zone = dropZone(
    t("Drop a folder, pictures, saved pages or a list"),
    t("Add only what you trust: the archive's captions count as true."),
    receive,
  );

  /** Nothing is added until the user says so, since a doubtful picture is easily dropped here. @param {Chosen[]} added */
  function receive(added) {
    files = together(files, added);
    void outcome.attempt(async () => (added.length ? "" : t("That holds no files.")));
    offer();
    ready.querySelector("button")?.focus();
  }

  function offer() {
    ready.hidden = !files.length;
    const names = [...new Set(files.map(({ path }) => path.split("/")[0]))];
    const lists = files.filter(isList);
    const inFolders = lists.filter(({ path }) => path.includes("/")).map(({ path }) => path);
    const some = (/** @type {string[]} */ all) =>
      listOf(all.length > NAMED ? [...all.slice(0, NAMED), t("more")] : all);
    const box = h("input", { type: "checkbox", checked: options.lists === "true" });
    box.addEventListener("change", () => (options.lists = String(box.checked)));
    const forget = () => {
      [files, options] = [[], {}];
      offer();
      zone.querySelector("button")?.focus();
    };
    fill(
      ready,
      h(
        "p",
        {},
        tn("{count} file is ready: {names}", "{count} files are ready: {names}", {
          count: files.length,
          names: some(names),
        }),
      ),
      inFolders.length > 0 &&
        h(
          "label",
          "choice",
          box,
          t("Take captions from {names} too. They are true, not claims to check.", {
            names: some(inFolders),
          }),
        ),
      lists.length > 0 &&
        h(
          "div",
          "fields",
          dateOrderChoice(options.date_order ?? "", (order) => (options.date_order = order)),
        ),
      h(
        "div",
        "row",
        button(t("Add to the archive"), () => outcome.attempt(send), "primary"),
        button(t("Cancel"), forget),
      ),
    );
  }

  async function send() {
    if (running || sending) throw new Error(t("Wait until the other files have been added."));
    const sent = files;
    [files, sending, upload] = [[], sent.length, new AbortController()];
    offer();
    showStage(STAGES.receiving, true);
    stop.focus();
    timer = setTimeout(look, LOOK_MILLISECONDS);
    try {
      await startImport(sent, options, upload.signal);
      options = {};
    } catch (error) {
      files = together(sent, files);
      offer();
      if (!upload.signal.aborted) throw error;
    } finally {
      sending = 0;
      await look();
    }
  }

  async function halt() {
    const stopped = upload;
    // The browser would go on sending files that the server no longer reads.
    show(await stopImport().finally(() => stopped.abort()));
  }

  async function look() {
    const status = await importStatus().catch(() => undefined);
    if (status && !(sending && status.state !== "running")) show(status);
    clearTimeout(timer);
    if (running || sending) timer = setTimeout(look, LOOK_MILLISECONDS);
  }

  /** @param {string} words @param {boolean} busy */
  function showStage(words, busy) {
    const focused = document.activeElement === stop;
    if (stage.textContent !== words) stage.textContent = words;
    state.hidden = !words;
    progress.hidden = stop.hidden = !busy;
    if (focused && !busy) stage.focus();
    if (running && !busy) ended();
    running = busy;
  }

  /** @param {Import} status */
  function show(status) {
    const { added, unchanged, skipped, done, seconds_left: seconds } = status;
    const words = {
      idle: "",
      running: STAGES[status.stage],
      done: added || unchanged ? t("The files have been added.") : t("Nothing could be added."),
      cancelled: t("Stopped. What was added stays."),
      failed: t("Adding failed: {reason}", { reason: status.error ?? "" }),
    };
    showStage(words[status.state], status.state === "running");
    const total = status.stage === "receiving" ? sending : status.total;
    if (total) Object.assign(progress, { max: total, value: done });
    else progress.removeAttribute("value");
    const minutes = running && seconds ? Math.round(seconds / 60) : 0;
    const facts = [
      t("Added: {added}", { added }),
      unchanged > 0 && t("Already there: {unchanged}", { unchanged }),
      t("Skipped: {skipped}", { skipped }),
      minutes > 0 && tn("About {count} minute left", "About {count} minutes left", { count: minutes }),
    ];
    fill(
      counts,
      facts.map((fact) => fact && h("span", "chip", fact)),
    );
    refresh(
      problems,
      status.problems,
      () =>
        status.problems.length > 0 &&
        h(
          "ul",
          {
            class: "list compact skips",
            tabindex: 0,
            "aria-label": t("What was skipped, and why"),
            "data-key": "skips",
          },
          status.problems.map(({ where, reason }) =>
            h("li", {}, h("bdi", {}, where), h("p", { class: "muted", dir: "auto" }, reason)),
          ),
        ),
    );
  }

  offer();
  return { element: h("div", "card padded stack", zone, ready, outcome.element, state), receive, look };
}
