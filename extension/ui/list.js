// Checks a spreadsheet of claims, or many pictures, and gives the results back as a spreadsheet.

import { filesNamed, isList, isPicture, together } from "../lib/files.js";
import { t, tn } from "../lib/language.js";
import { checkRows, isDue, outline, readList, results } from "../lib/lists.js";
import { choice, dropZone } from "./choosing.js";
import { button, fill, h, outcomeLine, save } from "./dom.js";
import { columnChoices, questionOf } from "./list-columns.js";
import { rowView } from "./list-rows.js";

/** @import { Chosen } from "../lib/files.js" */
/** @import { ListedClaim, Reading, Row } from "../lib/lists.js" */
/** @import { Report } from "../lib/types.js" */

const BLANK = {
  line: 0,
  file: "",
  image_url: "",
  caption: "",
  posted: "",
  page_url: "",
  language: "",
  error: "",
};

/** @param {() => unknown} checked Called as each check ends. */
export function listView(checked) {
  /** @type {Chosen[]} */
  let files = [];
  /** @type {Chosen | undefined} */
  let list;
  /** The list as it was read, since the user may go on editing its file. @type {File | undefined} */
  let copy;
  /** @type {Record<string, string>} */
  let choices = {};
  /** @type {string[]} */
  let sheets = [];
  /** @type {Reading | undefined} */
  let reading;
  /** @type {Map<Row, ReturnType<typeof rowView>>} */
  let rows = new Map();
  /** Every result so far, by what its row asked. @type {Map<string, Partial<Row>>} */
  const answers = new Map();
  /** @type {AbortController | undefined} */
  let run;
  let reads = 0;
  let unsaved = false;

  const settings = h("fieldset", "fields");
  const progress = h("progress", { "aria-label": t("Rows checked") });
  const tally = h("p", { role: "status" });
  const outcome = outcomeLine();
  const start = button("", () => (run ? run.abort() : outcome.attempt(checkAll)), "primary", "start");
  const downloads = [
    button(t("Download as XLSX"), () => outcome.attempt(() => download("xlsx"))),
    button(t("Download as CSV"), () => outcome.attempt(() => download("csv"))),
  ];
  const clear = button(t("Start over"), startOver, "text");
  const shown = h("ol", "card list rows");
  const zone = dropZone(
    t("Drop a spreadsheet with its pictures, or many pictures"),
    t("XLSX, CSV or JSON Lines. A row may give a picture's address in place of its file."),
    receive,
  );
  const work = h("div", "stack", settings, tally, progress, h("div", "row", start, downloads, clear));

  /** @param {Chosen[]} added */
  function receive(added) {
    return outcome.attempt(async () => {
      if (run) throw new Error(t("Stop the checks, or let them finish, before you add files."));
      const brought = added.find(isList);
      if (!brought && !added.some(isPicture)) throw new Error(t("Those files hold no list and no picture."));
      files = together(files, added);
      await (brought ? open(brought) : draw());
      if (!start.hidden) start.focus();
    });
  }

  /** @param {Chosen | undefined} chosen */
  async function open(chosen) {
    if (chosen?.path !== list?.path) choices = {};
    [list, sheets] = [chosen, []];
    copy = chosen && new File([await chosen.file.arrayBuffer()], chosen.file.name);
    await read(choices);
  }

  /** @param {Record<string, string>} chosen */
  async function read(chosen) {
    const mine = ++reads;
    choices = chosen;
    start.disabled = true;
    /** @type {Reading | undefined} */
    let answer;
    try {
      answer = copy && (await readList(copy, choices));
    } finally {
      if (mine === reads) {
        reading = answer;
        if (answer?.sheets.length) sheets = answer.sheets;
        if (!answer) choices = {};
        start.disabled = false;
        draw();
      }
    }
  }

  /** @param {ListedClaim[]} claims @param {Chosen} from @returns {Row[]} */
  function listedRows(claims, from) {
    const found = filesNamed(
      claims.map(({ file }) => file),
      from,
      files,
    );
    return claims.map((claim) => {
      const [name, image] = [claim.file, found.get(claim.file)];
      if (claim.error) return { claim, obstacle: claim.error };
      if (image instanceof File) return { claim, image };
      if (claim.image_url) return { claim };
      const obstacle = image
        ? t("It is not clear which file {name} is. Drop the folder that holds the list and its pictures.", {
            name,
          })
        : t("{name} is not among the files. Drop it here, or the folder that holds it.", { name });
      return { claim, obstacle };
    });
  }

  function draw() {
    const earlier = [...rows.keys()];
    const question = reading && questionOf(reading);
    /** @type {Row[]} */
    let next;
    // A row that asks the same as before keeps its result.
    if (list) {
      const key = (/** @type {Row} */ { claim, image }) => JSON.stringify([claim, image?.size]);
      for (const row of earlier) answers.set(key(row), { report: row.report, error: row.error });
      next = listedRows(reading && !question ? reading.claims : [], list);
      for (const row of next) Object.assign(row, answers.get(key(row)));
    } else {
      const known = new Map(earlier.map((row) => [row.claim.line ? undefined : row.image, row]));
      next = files
        .filter(isPicture)
        .map(({ path, file }) => known.get(file) ?? { claim: { ...BLANK, file: path }, image: file });
    }
    for (const view of rows.values()) view.release();
    rows = new Map(next.map((row) => [row, rowView(row, !list)]));
    fill(
      shown,
      [...rows.values()].map(({ element }) => element),
    );
    const lists = files.filter(isList);
    fill(
      settings,
      lists.length > 0 &&
        choice(
          t("List"),
          "list",
          [...lists.map(({ path }) => [path, path]), ["", t("None: only the pictures")]],
          list?.path ?? "",
          (path) => outcome.attempt(() => open(lists.find((chosen) => chosen.path === path))),
        ),
      reading && columnChoices(reading, sheets, choices, (chosen) => outcome.attempt(() => read(chosen))),
    );
    showProgress();
  }

  function showProgress() {
    const all = [...rows.keys()];
    const done = all.filter(({ report }) => report?.state === "done").length;
    const left = all.filter(isDue).length;
    const troubled = all.filter((row) => !row.running && (row.obstacle ?? row.error)).length;
    const sentences = [
      reading && questionOf(reading),
      all.length > 0 && t("Checked: {done} of {total}.", { done, total: all.length }),
      troubled > 0 &&
        tn("{count} cannot be checked: its row says why.", "{count} cannot be checked: their rows say why.", {
          count: troubled,
        }),
    ];
    const said = sentences.filter(Boolean).join(" ");
    if (tally.textContent !== said) tally.textContent = said;
    Object.assign(progress, { hidden: !run, max: all.length || 1, value: done + troubled });
    start.textContent = run
      ? t("Stop")
      : tn("Check {count} picture", "Check {count} pictures", { count: left });
    const focused = document.activeElement === start;
    start.hidden = !run && !left;
    for (const control of downloads) control.hidden = !done;
    if (focused && start.hidden) downloads[0].focus();
    work.hidden = !files.length;
    shown.hidden = !all.length;
    settings.hidden = !settings.children.length;
    settings.disabled = clear.hidden = Boolean(run);
  }

  async function checkAll() {
    run = new AbortController();
    showProgress();
    /** @param {Row} row */
    const changed = (row) => {
      rows.get(row)?.show();
      showProgress();
      if (!row.running) checked();
      unsaved ||= Boolean(row.report);
    };
    await checkRows([...rows.keys()].filter(isDue), changed, run.signal).finally(() => (run = undefined));
    showProgress();
  }

  /** @param {string} format */
  async function download(format) {
    const all = [...rows.keys()];
    const lines = all.map(({ claim }) => JSON.stringify({ image: claim.file, caption: claim.caption }));
    const file = copy ?? new File([lines.join("\n")], "pictures.jsonl");
    save(await results(file, choices, all, format), `${file.name.replace(/\.\w+$/, "")}-results.${format}`);
    unsaved = false;
  }

  /**
   * Gives a row what became of its check on the report's screen. A new run takes its place if it is of
   * the same words and costs no rating. Returns whether a row took it.
   * @param {string} id @param {Report} report
   */
  function revise(id, report) {
    const [row, view] = [...rows].find(([row]) => row.report?.id === id) ?? [];
    if (!row?.report || row.report.claim.caption !== report.claim.caption) return false;
    if (report.id !== id && row.report.rating && !report.rating) return false;
    row.report = outline(report);
    view?.show();
    showProgress();
    return true;
  }

  function startOver() {
    if (
      unsaved &&
      !confirm(t("Start over without downloading the results? The checks stay in your history."))
    )
      return;
    [files, unsaved] = [[], false];
    answers.clear();
    void outcome.attempt(() => open(undefined));
    zone.querySelector("button")?.focus();
  }

  addEventListener("beforeunload", (event) => {
    if (run || unsaved) event.preventDefault();
  });
  showProgress();
  return {
    element: h("div", "stack", h("div", "card padded stack", zone, work, outcome.element), shown),
    receive,
    revise,
  };
}
