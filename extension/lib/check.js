// One check as a screen sees it: submitted, followed through outages, and acted on.

import { toDataUrl } from "./bytes.js";
import { address } from "./connection.js";
import { t } from "./language.js";
import { acceptOffer, readOffer } from "./offer.js";
import * as server from "./server.js";

/** @import { CheckState, Report, Search, Submission } from "./types.js" */

/** What a screen may do with its check. The panel reaches these through the background script. */
export const ACTIONS = /** @type {const} */ ([
  "resume",
  "pair",
  "cancel",
  "retry",
  "reject",
  "addAddress",
  "setNote",
  "setRating",
  "ratings",
  "organisation",
  "setOrganisation",
  "formats",
  "addressOf",
  "picture",
  "exportCase",
  "addToArchive",
  "status",
  "readOffer",
  "acceptOffer",
]);

/** @typedef {Pick<Check, typeof ACTIONS[number]>} Actions */

const PASSING = ["down", "unpaired", "busy"];

export class Check {
  /** @type {CheckState} */
  state;
  #submission;
  #changed;
  #following = new AbortController();
  /** @type {Promise<void> | undefined} */
  #submitting;
  #pairingFailure = "";

  /**
   * @param {{id?: string, submission?: Submission}} source
   * @param {(state: CheckState) => void} changed
   */
  constructor({ id, submission }, changed) {
    this.state = { id };
    this.#submission = submission;
    this.#changed = changed;
  }

  /** Submits the claim if that is still to do, and follows the check until it ends. */
  async resume() {
    this.stop();
    this.#following = new AbortController();
    void this.#follow(this.#following.signal);
  }

  /** Stops listening. The check goes on at the server. */
  stop() {
    this.#following.abort();
  }

  async pair() {
    if (this.state.code) return;
    this.#pairingFailure = "";
    server
      .pair((code) => this.#update({ code }))
      .then(
        () => this.#update({ code: undefined, problem: undefined }),
        (error) => {
          this.#pairingFailure = error.message;
          this.#update({ code: undefined, problem: server.problemOf(error) });
        },
      )
      .then(() => (this.#following.signal.aborted ? undefined : this.resume()));
  }

  async cancel() {
    await this.#adopt(await server.cancel(this.#id));
  }

  /** @param {{caption?: string, posted?: string | null, region?: number[] | null}} changes */
  async retry(changes) {
    const replaced = this.state.report;
    const id = await server.retry(this.#id, changes);
    this.#update({ id, report: undefined, problem: undefined });
    await this.resume();
    // Nobody is watching the old check now, and it may be spending a reasoner's tokens.
    if (replaced?.state === "running") await server.cancel(replaced.id);
  }

  /** @param {string} evidence @param {boolean} rejected */
  async reject(evidence, rejected) {
    await this.#adopt(await server.reject(this.#id, evidence, rejected));
  }

  /** @param {string} url */
  async addAddress(url) {
    await this.#adopt(await server.addAddress(this.#id, url));
  }

  /** Returns the note as it was stored. @param {string} note @param {string} previous */
  async setNote(note, previous) {
    const report = await server.setNote(this.#id, note, previous);
    await this.#adopt(report);
    return report.note;
  }

  /** Returns the rating as it was stored. @param {string} rating */
  async setRating(rating) {
    const report = await server.setRating(this.#id, rating);
    await this.#adopt(report);
    return report.rating;
  }

  /** The claim's picture or one evidence's, as a data address. @param {string} [evidence] */
  async picture(evidence) {
    return toDataUrl(await server.picture(this.#id, evidence));
  }

  /** The check in one of the `formats`, as a data address. @param {string} format */
  async exportCase(format) {
    return toDataUrl(await server.exportCase(this.#id, format));
  }

  /** Where the server's page shows another check. @param {string} id */
  async addressOf(id) {
    return `${await address()}/app/app.html#${id}`;
  }

  /** @param {{caption: string, url: string, published: string, credit: string}} story */
  async addToArchive(story) {
    await server.json("POST", `/checks/${encodeURIComponent(this.#id)}/archive`, { body: story });
  }

  status = server.status;
  ratings = server.ratings;
  organisation = server.organisation;
  setOrganisation = server.setOrganisation;
  formats = server.formats;
  readOffer = readOffer;
  acceptOffer = acceptOffer;

  /** Takes note of a search in the user's browser, if it is for this check. @param {Search} search */
  searched(search) {
    if (search.check !== this.state.id) return;
    const { searches = [] } = this.state;
    const at = searches.findIndex(({ source }) => source === search.source);
    this.#update({ searches: at < 0 ? [...searches, search] : searches.with(at, search) });
    if (search.stage === "added") void this.resume();
  }

  get #id() {
    if (!this.state.id) throw new Error(t("The check has not started."));
    return this.state.id;
  }

  /** @param {CheckState} changes */
  #update(changes) {
    this.state = { ...this.state, ...changes };
    this.#changed(this.state);
  }

  /** @param {Report} report */
  async #adopt(report) {
    if (report.id !== this.state.id) return;
    this.#update({ report, problem: undefined });
    await this.resume();
  }

  async #submit() {
    if (!this.#submission) throw new Error(t("The picture is no longer at hand. Verify it again."));
    const id = await server.submit(this.#submission);
    this.#submission = undefined;
    this.#update({ id, problem: undefined });
  }

  /** @param {AbortSignal} signal */
  async #follow(signal) {
    while (!signal.aborted) {
      try {
        // A small request first, so that a large picture is not sent over and over during an outage.
        if (this.state.problem) await server.status();
        if (!this.state.id) {
          await (this.#submitting ??= this.#submit().finally(() => (this.#submitting = undefined)));
        }
        for await (const report of server.follow(this.#id, signal)) {
          if (signal.aborted) return;
          this.#update({ report, problem: undefined });
          if (report.state !== "running") return;
        }
      } catch (error) {
        if (signal.aborted) return;
        const problem = server.problemOf(error);
        if (problem.kind === "unpaired") problem.message = this.#pairingFailure || problem.message;
        this.#update({ problem });
        if (!PASSING.includes(problem.kind)) return;
      }
      await server.pause(1500);
    }
  }
}
