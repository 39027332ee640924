// Files that the user dropped or chose, and which of them a list names.
/// <reference lib="es2024.collection" />

/** @typedef {{path: string, file: File}} Chosen A file, and its place in the folder that it came in. */

const LIST = /\.(xlsx?|xlsm|ods|csv|tsv|jsonl|ndjson)$/i;
const PICTURE = /\.(jpe?g|jpe|jfif|png|webp|avif|hei[cf]|gif|tiff?|bmp|mp4|m4v|mov|webm)$/i;
/** What systems and spreadsheets leave beside the user's own files. */
const HIDDEN = /(^|\/)(\.|~\$|__MACOSX\/|@eaDir\/)/;

/** A folder's `.json` and `.txt` files are its pictures' sidecars. @param {Chosen} chosen */
export const isList = ({ path }) => !HIDDEN.test(path) && (LIST.test(path) || /^[^/]+\.json$/i.test(path));

/** @param {Chosen} chosen */
export const isPicture = ({ path, file }) =>
  !HIDDEN.test(path) && (PICTURE.test(path) || /^(image|video)\//.test(file.type));

/** @param {Iterable<File>} files @returns {Chosen[]} */
export const chosenFiles = (files) =>
  Array.from(files, (file) => ({ path: file.webkitRelativePath || file.name, file }));

/** @param {DataTransfer} data */
export const holdsFolder = (data) => [...data.items].some((item) => item.webkitGetAsEntry()?.isDirectory);

/** All that was dropped, with what its folders hold. Call it during the event. @param {DataTransfer} data */
export async function droppedFiles(data) {
  const found = [...data.items].map((item) => {
    const entry = item.webkitGetAsEntry();
    const file = item.getAsFile();
    return entry?.isDirectory ? filesUnder(entry) : chosenFiles(file ? [file] : []);
  });
  return (await Promise.all(found)).flat();
}

/** @param {FileSystemEntry} entry @returns {Promise<Chosen[]>} */
async function filesUnder(entry) {
  if (entry.isFile) {
    const file = await new Promise((...settle) => /** @type {FileSystemFileEntry} */ (entry).file(...settle));
    return [{ path: entry.fullPath.slice(1), file }];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  /** @type {FileSystemEntry[]} */
  const entries = [];
  // A folder is read a hundred entries at a time.
  for (let more; (more = await new Promise((...settle) => reader.readEntries(...settle))).length;)
    entries.push(...more);
  entries.sort((one, other) => one.name.localeCompare(other.name, undefined, { numeric: true }));
  return (await Promise.all(entries.map(filesUnder))).flat();
}

/** The files of both, where one that comes again takes its earlier self's place. @param {Chosen[]} earlier @param {Chosen[]} later */
export function together(earlier, later) {
  /** A list is brought again after it was edited. Two pictures may well share a name. @param {Chosen} chosen */
  const key = (chosen) => (isList(chosen) ? chosen.path : `${chosen.path}/${chosen.file.size}`);
  return [...new Map([...earlier, ...later].map((chosen) => [key(chosen), chosen])).values()];
}

/** A path's names, from the file's upwards, as any system may have spelled them. @param {string} path */
function steps(path) {
  /** @type {string[]} */
  const names = [];
  for (const name of path.normalize().toLowerCase().split(/[\\/]/)) {
    if (name === "..") names.shift();
    else if (name && name !== ".") names.unshift(name);
  }
  return names;
}

/**
 * Finds the file for each name in a list: the one at that place beside the list, or else the only one whose
 * path ends as the name does. A file that two different names could mean is given to neither.
 * @param {string[]} names @param {Chosen} list @param {Chosen[]} files
 * @returns {Map<string, File | "ambiguous" | undefined>}
 */
export function filesNamed(names, list, files) {
  const placed = files.map(({ path, file }) => ({ file, at: steps(path) }));
  const byName = Map.groupBy(placed, ({ at }) => at[0]);
  const found = [...new Set(names)].map((name) => {
    const decoded = name.replace(
      /(%[\da-f]{2})+/gi,
      (code) => new URLSearchParams(`c=${code}`).get("c") ?? "",
    );
    const spelling = byName.has(steps(name)[0]) ? name : decoded;
    const wanted = steps(spelling);
    const beside = steps(`${list.path}/../${spelling}`).join("/");
    const alike = byName.get(wanted[0]) ?? [];
    const exact = alike.filter(({ at }) => at.join("/") === beside);
    const ending = alike.filter(({ at }) => at.every((step, n) => n >= wanted.length || step === wanted[n]));
    return { name, place: wanted.join("/"), sure: exact.length > 0, fits: exact.length ? exact : ending };
  });
  const rivals = Map.groupBy(found, ({ fits }) => (fits.length === 1 ? fits[0] : undefined));
  return new Map(
    found.map(({ name, place, sure, fits }) => {
      const shared = fits.length && !sure && rivals.get(fits[0])?.some((rival) => rival.place !== place);
      return [name, fits.length > 1 || shared ? "ambiguous" : fits[0]?.file];
    }),
  );
}
