// The report's section for reverse searches in the user's own browser.

import { fromDataUrl } from "../lib/bytes.js";
import { ENGINES } from "../lib/engines.js";
import { t, tn } from "../lib/language.js";
import { button, h, link, outcomeLine, refresh, save } from "./dom.js";
import { markView, section } from "./parts.js";
import { MARKS } from "./words.js";

/** @import { Actions } from "../lib/check.js" */
/** @import { Engine } from "../lib/engines.js" */
/** @import { Report, Search } from "../lib/types.js" */

const BY_HAND = t(
  "On the page of results, press Cutline's toolbar button and choose “Add this page's results to the check”.",
);

/** @param {Search} search */
function searchView({ source, stage = "uploading", count = 0, reason }) {
  const [mark, label, help] = /** @type {const} */ ({
    uploading: [MARKS.running, t("Sending the picture…")],
    reading: [MARKS.running, t("Waiting for results…")],
    blocked: [
      MARKS.opinion,
      t("Needs you"),
      t("Its tab asks something that only you may answer. The search then goes on."),
    ],
    slow: [MARKS.opinion, t("No results yet"), `${t("Look at its tab.")} ${BY_HAND}`],
    failed: [MARKS.failed, t("Stopped"), `${reason} ${t("You can search in its tab yourself.")} ${BY_HAND}`],
    added: [MARKS.ok, tn("{count} result read", "{count} results read", { count })],
  })[stage];
  return h(
    "li",
    { class: "search", "data-stage": stage },
    h("div", "row spread", h("strong", {}, source), markView({ ...mark, label })),
    help && h("p", "small muted", help),
  );
}

/** The server decides whether the picture's address may be named to a third party. @param {Report} report */
function linksView({ shareable_image_url: shareable }) {
  const address = shareable && encodeURIComponent(shareable);
  const note = address
    ? t("A link sends the picture's address to that search engine.")
    : t("This picture has no address that is safe to share. Save it, then upload it at one of these.");
  const links = ENGINES.map(({ name, byAddress, start }) =>
    link(address ? byAddress + address : start, name),
  );
  return [
    h("div", "row engines", links),
    h("p", "small muted", note, h("span", "with-extension", ` ${BY_HAND}`)),
  ];
}

/** @param {Report} first @param {Actions} actions @param {(engine: Engine) => Promise<void>} search */
export function reverseView(first, actions, search) {
  const { element, body } = section(t("Reverse search"), "elsewhere", true);
  const outcome = outcomeLine();
  const list = h("ul", { class: "list compact", "aria-live": "polite" });
  const compared = h("p", "small muted compared");
  const buttons = ENGINES.map((engine) =>
    button(t("Send picture to {engine}", { engine: engine.name }), () =>
      outcome.attempt(() => search(engine)),
    ),
  );
  const keep = async () => save(fromDataUrl(await actions.picture()), `cutline-${first.id}.jpg`);
  const online = h(
    "div",
    { class: "stack", hidden: true },
    h(
      "div",
      "stack with-extension",
      h("div", "senders", buttons),
      h(
        "p",
        "small muted",
        t(
          "The engine opens in a new tab. Cutline fetches its results, and keeps those that show this picture.",
        ),
      ),
    ),
    h(
      "p",
      "small muted without-extension",
      t("With Cutline's extension, one click searches and brings the results back here."),
    ),
    list,
    compared,
    outcome.element,
    h(
      "details",
      "by-hand",
      h("summary", {}, t("By hand")),
      h(
        "div",
        "stack",
        linksView(first),
        h(
          "div",
          "row",
          button(t("Save picture"), () => outcome.attempt(keep)),
        ),
      ),
    ),
  );
  body.append(online);
  actions.status().then(
    ({ offline }) => {
      if (offline) body.replaceChildren(h("p", "muted", t("In offline mode the picture is sent nowhere.")));
      online.hidden = false;
    },
    () => (online.hidden = false), // The search asks again before it sends anything.
  );

  /** @param {Report} report @param {Search[]} searches */
  function show({ state, plugins }, searches) {
    // The server will not revise a check whose evidence is incomplete.
    element.hidden = state === "failed" || state === "cancelled";
    compared.textContent = plugins.find(({ name }) => name === "reverse-search")?.detail ?? "";
    list.hidden = !searches.length;
    refresh(list, searches, () => searches.map(searchView));
  }
  return { element, show };
}
