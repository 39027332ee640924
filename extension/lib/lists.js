// A list of claims: read by the server, checked from here a few at a time, and given back with its results.

import { Check } from "./check.js";
import { t } from "./language.js";
import { json, request } from "./server.js";

/** @import { Report } from "./types.js" */

/**
 * @typedef {{line: number, file: string, image_url: string, caption: string, posted: string,
 *   page_url: string, language: string, error: string}} ListedClaim
 * @typedef {{columns: {letter: string, name: string, role: string | null}[], undecided: string[],
 *   sheets: string[], ambiguous_dates: boolean, claims: ListedClaim[]}} Reading
 * @typedef {object} Row
 * @property {ListedClaim} claim
 * @property {File} [image]
 * @property {string} [obstacle] Why it cannot be checked as it stands.
 * @property {string} [error] Why its last try failed, or what it is waiting for.
 * @property {boolean} [running]
 * @property {Report} [report]
 */

const AT_ONCE = 2;

/** @param {File} file @param {Record<string, string>} fields */
function listForm(file, fields) {
  const body = new FormData();
  body.set("file", file);
  for (const [name, value] of Object.entries(fields)) body.set(name, value);
  return body;
}

/** @param {File} file @param {Record<string, string>} choices @returns {Promise<Reading>} */
export const readList = (file, choices) => json("POST", "/lists/claims", { body: listForm(file, choices) });

/** @param {File} file @param {Record<string, string>} choices @param {Row[]} rows @param {string} format */
export async function results(file, choices, rows, format) {
  const outcomes = rows.map(({ report, obstacle, error }) =>
    report ? { check: report.id } : { error: obstacle ?? error ?? "" },
  );
  const body = listForm(file, { ...choices, format, outcomes: JSON.stringify(outcomes) });
  return (await request("POST", "/lists/results", { body })).blob();
}

/** A long list would not fit in memory with all its evidence. @param {Report} report */
export const outline = (report) => ({ ...report, evidence: [], findings: [], steps: [] });

/** @param {Row} row */
export const isDue = (row) => !row.obstacle && row.report?.state !== "done";

/** @param {Row[]} rows @param {(row: Row) => void} changed @param {AbortSignal} stop */
export async function checkRows(rows, changed, stop) {
  const waiting = [...rows];
  async function work() {
    for (let row; !stop.aborted && (row = waiting.shift());) {
      const current = Object.assign(row, { running: true, report: undefined, error: undefined });
      changed(row);
      await checkRow(row, () => changed(current), stop);
      row.running = false;
      changed(row);
    }
  }
  await Promise.all(Array.from({ length: AT_ONCE }, work));
}

/** It waits through an outage or a full queue. @param {Row} row @param {() => void} changed @param {AbortSignal} stop */
async function checkRow(row, changed, stop) {
  const { claim, image } = row;
  const { caption, posted, page_url, image_url } = claim;
  const fields = { caption, posted, page_url, image_url: image ? "" : image_url, capture: "file" };
  // A file that has gone since it was chosen would look like an outage.
  if (image && !((await image.slice(0, 1).arrayBuffer().catch(Boolean)) instanceof ArrayBuffer))
    return void (row.error = t("The file has changed since you chose it. Choose it again."));
  if (stop.aborted) return;
  const ended = new AbortController();
  const check = new Check({ submission: { image, fields } }, ({ id, report, problem }) => {
    if (stop.aborted) return void (id && !report && check.cancel().catch(() => {}));
    row.error = problem?.message;
    if (report && report.state !== "running") row.report = outline(report);
    if (row.report || problem?.kind === "refused" || problem?.kind === "missing") ended.abort();
    else changed();
  });
  const over = AbortSignal.any([ended.signal, stop]);
  void check.resume();
  await new Promise((resolve) => over.addEventListener("abort", resolve));
  check.stop();
  if (!ended.signal.aborted && check.state.id) await check.cancel().catch(() => {});
}
