// The server's routes for the user's archive.

import { t } from "./language.js";
import { json, request } from "./server.js";

/**
 * @typedef {{id: number, caption: string, title: string, url: string, credit: string, file: string,
 *   published: string | null, archived: string | null, taken: string | null, has_picture: boolean}} Entry
 * @typedef {{state: "idle" | "running" | "done" | "cancelled" | "failed", stage: string, done: number,
 *   total: number | null, seconds_left: number | null, added: number, unchanged: number, skipped: number,
 *   problems: {where: string, reason: string, skipped: boolean}[], error: string | null}} Import
 */

const PAGE = 24;
/** The server would refuse more only once it had taken this many. */
const MOST_FILES = 20_000;

/** @param {string} words @param {number} offset @returns {Promise<{entries: Entry[], total: number}>} */
export const entries = (words, offset) =>
  json("GET", `/archive/entries?q=${encodeURIComponent(words)}&limit=${PAGE}&offset=${offset}`);

/** @param {number} id */
export const thumbnail = async (id) => (await request("GET", `/archive/entries/${id}/thumbnail`)).blob();

/** @param {number} id @param {string} caption @returns {Promise<Entry>} */
export const correct = (id, caption) => json("PATCH", `/archive/entries/${id}`, { body: { caption } });

/** @param {number} id @returns {Promise<{undo: string | null}>} */
export const remove = (id) => json("DELETE", `/archive/entries/${id}`);

/** @param {string} undo */
export const restore = (undo) => request("POST", "/archive/restore", { body: { undo } });

/**
 * Sends the files, and returns once the server has them all.
 * @param {import("./files.js").Chosen[]} files @param {Record<string, string>} options @param {AbortSignal} signal
 * @returns {Promise<Import>}
 */
export async function startImport(files, options, signal) {
  if (files.length > MOST_FILES)
    throw new Error(t("The page takes up to {most} files at a time.", { most: MOST_FILES }));
  const body = new FormData();
  for (const { path, file } of files) {
    body.append("path", path);
    body.append("file", file, "file");
  }
  return json("POST", `/archive/import?${new URLSearchParams(options)}`, { body, signal });
}

/** @returns {Promise<Import>} */
export const importStatus = () => json("GET", "/archive/import");

/** @returns {Promise<Import>} */
export const stopImport = () => json("DELETE", "/archive/import");
