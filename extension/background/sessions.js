// A session ties one overlay to one check. Only the user's own gesture makes one, and its random key is
// all that lets a frame see the check. Sessions are stored, since the browser stops this script at will.

import { t } from "../lib/language.js";
import * as store from "../lib/store.js";

/**
 * @typedef {object} Session
 * @property {string} key
 * @property {number} tab The tab that shows the overlay.
 * @property {number} created
 * @property {boolean} [claimed] The picture has been handed in; that can be done once.
 * @property {import("../lib/types.js").Submission} [submission] Held only until the server accepts it.
 * @property {string} [id] The check.
 * @property {string} [failure] Why there is no picture.
 */

const LIFE_MILLISECONDS = 7 * 24 * 3600_000;

/** @param {number} tab @returns {Promise<Session>} */
export async function openSession(tab) {
  const session = { key: crypto.randomUUID(), tab, created: Date.now() };
  await saveSession(session);
  void forgetSessions(({ created }) => created < session.created - LIFE_MILLISECONDS);
  return session;
}

/** @param {Session} session */
export const saveSession = (session) => store.write(`session:${session.key}`, session);

/** @param {string} key */
export const closeSession = (key) => store.remove(`session:${key}`);

/**
 * The session with this key, if the sender is in its tab.
 * @param {unknown} key
 * @param {chrome.runtime.MessageSender | undefined} sender
 * @returns {Promise<Session>}
 */
export async function sessionFor(key, sender) {
  const session = await store.read(`session:${key}`);
  if (!session || session.tab !== sender?.tab?.id) {
    throw new Error(t("This panel has no check. Right-click a picture and choose “Verify image”."));
  }
  return session;
}

/** @param {(session: Session) => boolean} ended */
export async function forgetSessions(ended) {
  const sessions = await store.readAll("session:");
  await Promise.all(sessions.filter(ended).map(({ key }) => closeSession(key)));
}
