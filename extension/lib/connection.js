// Where the server is, and the token that it gave us.

import { t } from "./language.js";
import * as store from "./store.js";

export const DEFAULT_ADDRESS = "http://127.0.0.1:8731";

/** True on the page that the server itself offers, false inside the extension. */
export const servedByServer = location.protocol === "http:";

/** @returns {Promise<string>} */
export async function address() {
  return servedByServer ? location.origin : ((await store.read("address")) ?? DEFAULT_ADDRESS);
}

/**
 * Takes an address as people type it: a port alone, `localhost:9000`, or a whole URL.
 * @param {string} typed
 */
export async function setAddress(typed) {
  const text = typed.trim().replace(/^:?(\d+)$/, "127.0.0.1:$1") || DEFAULT_ADDRESS;
  const url = URL.parse(text.includes("://") ? text : `http://${text}`);
  if (url?.protocol !== "http:" || !["127.0.0.1", "localhost"].includes(url.hostname) || url.username) {
    throw new Error(t("The server must be on this computer, as in {address}.", { address: DEFAULT_ADDRESS }));
  }
  url.hostname = "127.0.0.1";
  await store.write("address", url.origin);
  return url.origin;
}

/**
 * Each address has its own token, so a mistyped port is never sent another server's.
 * @param {string} server
 * @returns {Promise<string | undefined>}
 */
export const token = (server) => store.read(`token:${server}`);

/** @param {string} server @param {string} value */
export const setToken = (server, value) => store.write(`token:${server}`, value);
