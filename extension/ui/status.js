// The server's state on a page that calls it directly, with the way to start it or pair with it.

import { t, tn } from "../lib/language.js";
import * as server from "../lib/server.js";
import { h, refresh } from "./dom.js";
import { markView, problemView } from "./parts.js";
import { MARKS } from "./words.js";

/** @import { Problem } from "../lib/types.js" */

/**
 * Looks at the server every few seconds.
 * @param {(connected: boolean) => unknown} changed
 * @param {() => unknown} [pairElsewhere] For a page that will not stay open while the user approves.
 */
export function statusView(changed, pairElsewhere) {
  const element = h("div", { role: "status" });
  /** @type {boolean | undefined} */
  let connected;
  /** @type {string | undefined} */
  let code;
  let failure = "";
  let looks = 0;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let timer;

  async function pair() {
    failure = "";
    try {
      await server.pair((shown) => {
        code = shown;
        void look();
      });
    } catch (error) {
      failure = server.problemOf(error).message;
    }
    code = undefined;
    await look();
  }

  async function look() {
    const mine = ++looks;
    /** @type {Problem | undefined} */
    let problem;
    let facts = "";
    try {
      const { ready, version } = await server.health();
      const { offline, running } = await server.status();
      const busy = running
        ? tn("{count} check running", "{count} checks running", { count: running })
        : !ready && t("loading its models");
      facts = [t("Server {version}", { version }), offline && t("offline mode"), busy]
        .filter(Boolean)
        .join(" · ");
    } catch (error) {
      problem = server.problemOf(error);
      if (problem.kind === "unpaired" && failure) problem.message = failure;
    }
    if (mine !== looks) return;
    refresh(element, [problem, code, facts], () =>
      problem
        ? problemView(problem, { code, pair: pairElsewhere ?? pair, again: look })
        : h(
            "p",
            "row spread connected",
            markView({ ...MARKS.ok, label: t("Connected") }),
            h("span", "small muted", facts),
          ),
    );
    if (connected !== !problem) changed((connected = !problem));
    clearTimeout(timer);
    timer = setTimeout(look, problem ? 1500 : 5000);
  }

  void look();
  return { element, look };
}
