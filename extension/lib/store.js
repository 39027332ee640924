// A key-value store in this origin's IndexedDB. Content scripts can read `chrome.storage.local`, but they
// run in the page's origin and cannot open this, so the token is kept here.

import { t } from "./language.js";

const VERSION = 1;
const TABLE = "values";

/** @type {Promise<IDBDatabase> | undefined} */
let database;

function open() {
  database ??= new Promise((resolve, reject) => {
    const request = indexedDB.open("cutline", VERSION);
    request.onupgradeneeded = () => request.result.createObjectStore(TABLE);
    request.onsuccess = () => {
      request.result.onclose = () => (database = undefined);
      resolve(request.result);
    };
    request.onerror = () => {
      database = undefined;
      const newer = request.error?.name === "VersionError";
      reject(
        newer ? new Error(t("These settings were saved by a newer Cutline. Update it.")) : request.error,
      );
    };
  });
  return database;
}

/**
 * @template T
 * @param {IDBTransactionMode} mode
 * @param {(table: IDBObjectStore) => IDBRequest<T>} work
 * @returns {Promise<T>}
 */
async function transact(mode, work) {
  const transaction = (await open()).transaction(TABLE, mode);
  const request = work(transaction.objectStore(TABLE));
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => reject(transaction.error);
  });
}

/** @param {string} key */
export const read = (key) => transact("readonly", (table) => table.get(key));

/** @param {string} prefix */
export const readAll = (prefix) =>
  transact("readonly", (table) => table.getAll(IDBKeyRange.bound(prefix, `${prefix}\uffff`)));

/** @param {string} key @param {unknown} value */
export const write = (key, value) => transact("readwrite", (table) => table.put(value, key));

/** @param {string} key */
export const remove = (key) => transact("readwrite", (table) => table.delete(key));
