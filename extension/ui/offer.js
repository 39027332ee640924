// The first run's offer, as the options page, the server's page and a report all show it.

import { servedByServer } from "../lib/connection.js";
import { t, tn, tNodes } from "../lib/language.js";
import { button, h, outcomeLine, refresh } from "./dom.js";
import { markView, section } from "./parts.js";
import { formatDay, MARKS, SENT, titleOf } from "./words.js";

/** @import { Actions } from "../lib/check.js" */
/** @import { Choice, Library, Offer, Report } from "../lib/types.js" */
/** @typedef {Pick<Actions, "readOffer" | "acceptOffer">} Offering */

const POLL_MILLISECONDS = 1000;

/** @param {Library} library */
const megabytes = ({ download_bytes: bytes }) => Math.max(1, Math.round(bytes / 1e6));

/** @param {Offer} offer */
const lacksLibrary = ({ library }) => library?.count === 0 && library.state !== "updating";

/** @param {Offer} offer */
const isOpen = (offer) =>
  !offer.offline && !offer.allowed && (offer.sources.length > 0 || lacksLibrary(offer));

/**
 * Keeps a screen in step with the offer, and with the library while that downloads.
 * @param {Offering} actions @param {HTMLElement} element @param {(offer: Offer) => void} show
 */
function follow(actions, element, show) {
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let timer;
  let updating = false;
  return async function load() {
    // An outage is reported by the screen around this.
    const offer = await actions.readOffer().catch(() => undefined);
    if (offer) show(offer);
    updating = offer ? offer.library?.state === "updating" : updating;
    clearTimeout(timer);
    if (updating) timer = setTimeout(() => element.isConnected && load(), POLL_MILLISECONDS);
  };
}

/** One line for each source and the library, and one button. @param {Offer} offer @param {(choice: Choice) => Promise<void>} accept */
function choicesView(offer, accept) {
  /** @param {boolean} checked @param {...(string | Node)} words */
  function choice(checked, ...words) {
    const box = h("input", { type: "checkbox", checked });
    return { box, element: h("label", "choice", box, h("span", {}, words)) };
  }
  const sources = offer.sources.map(({ name, sends, destinations }) => {
    const values = {
      source: h("strong", {}, titleOf(name)),
      what: SENT[sends],
      where: destinations.join(", "),
    };
    const words = destinations.length
      ? tNodes("{source} sends {what} to {where}.", values)
      : tNodes("{source} sends {what} off this computer.", values);
    return { name, ...choice(true, ...words) };
  });
  const details =
    offer.sources.some(({ picture_details: asked }) => asked !== null) &&
    choice(
      false,
      t("Let these also search by what is read from the picture: printed words, labels and a hash."),
    );
  const library =
    offer.library &&
    lacksLibrary(offer) &&
    choice(
      true,
      ...tNodes("{library} is a download of about {size} MB. It is searched here, and sends nothing.", {
        library: h("strong", {}, titleOf("factchecks")),
        size: megabytes(offer.library),
      }),
    );
  const weekly = library && choice(false, t("Also download it anew each week."));
  /** @param {false | undefined | {box: HTMLInputElement}} line */
  const ticked = (line) => Boolean(line && line.box.checked);
  const outcome = outcomeLine();
  async function submit() {
    const names = sources.filter(ticked).map(({ name }) => name);
    if (!names.length && !ticked(library)) throw new Error(t("Nothing is ticked."));
    await accept({
      sources: names,
      details: ticked(details),
      library: ticked(library),
      refresh: ticked(weekly),
    });
  }
  if (weekly) weekly.element.classList.add("extra");
  return [
    h(
      "div",
      "stack tight",
      [...sources, details, library, weekly].map((line) => line && line.element),
    ),
    h(
      "div",
      "row",
      button(t("Turn these on"), () => outcome.attempt(submit), "primary"),
    ),
    outcome.element,
  ];
}

/** @param {Library} library */
function libraryView(library) {
  const { state, progress, error, count, updated } = library;
  if (state === "updating") {
    const bar = h("progress", { value: progress, "aria-label": t("Download of the fact checks") });
    return [markView({ ...MARKS.running, label: t("Downloading the fact checks…") }), bar];
  }
  const held = updated
    ? tn(
        "The library holds {count} fact check, updated {day}.",
        "The library holds {count} fact checks, updated {day}.",
        { count, day: formatDay(updated) },
      )
    : tn("The library holds {count} fact check.", "The library holds {count} fact checks.", { count });
  return [
    state === "failed" &&
      h("p", "outcome failed", t("The fact checks could not be downloaded."), " ", h("bdi", {}, error)),
    count > 0 && h("p", {}, held),
  ];
}

/** @param {Offering} actions @param {() => Promise<void>} load @param {Library} library */
function downloadView(actions, load, library) {
  const outcome = outcomeLine();
  const download = () => actions.acceptOffer({ sources: [], library: true }).then(load);
  const size = megabytes(library);
  const label = library.count
    ? t("Update the fact checks (about {size} MB)", { size })
    : t("Download the fact checks (about {size} MB)", { size });
  return [
    h(
      "div",
      "row",
      button(label, () => outcome.attempt(download)),
    ),
    outcome.element,
  ];
}

/**
 * The offer on a page, until a source is allowed. After that, the state of the library.
 * @param {Offering} actions @param {() => unknown} accepted
 */
export function welcomeView(actions, accepted) {
  const element = h("section", { class: "stack offer", hidden: true });
  let done = false;
  /** @param {Choice} choice */
  async function accept(choice) {
    await actions.acceptOffer(choice);
    done = true;
    await load();
    accepted();
  }
  const load = follow(actions, element, (offer) => {
    const { library, offline } = offer;
    const open = isOpen(offer) && !done;
    element.hidden = !open && !done && (!library || (offline && !library.count));
    element.classList.toggle("settled", !open && !done);
    refresh(element, [offer, done], () => [
      h("h2", {}, open ? t("Choose where Cutline looks") : done ? t("Cutline is ready") : t("Fact checks")),
      h(
        "div",
        "card padded stack",
        open &&
          h(
            "p",
            {},
            t("No web source is allowed yet. These need no key, and you can change them at any time."),
          ),
        done &&
          h(
            "p",
            {},
            servedByServer
              ? t("Your choices are saved.")
              : t("Right-click a picture, and choose “Verify image”."),
          ),
        open && choicesView(offer, accept),
        library && libraryView(library),
        library && !open && !offline && library.state !== "updating" && downloadView(actions, load, library),
      ),
    ]);
  });
  return { element, load };
}

/**
 * The offer in a report. Accepting it runs the check again.
 * @param {Actions} actions
 * @param {() => unknown} [elsewhere] Opens the page that takes consent, where this screen may not.
 */
export function offerView(actions, elsewhere) {
  const { element: folder, body } = section(t("No web source is allowed"), "offer", false);
  const news = h("div", "library-news stack");
  const element = h("div", {}, folder, news);
  folder.hidden = news.hidden = true;
  /** @type {Report | undefined} */
  let finished;
  /** The user has gone to choose, and the check is run again if they come back with a source. */
  let away = false;
  const leave = () => {
    away = true;
    elsewhere?.();
  };
  const invitation = () => h("div", "row", button(t("Choose where Cutline looks"), leave, "primary"));
  const back = () => away && !document.hidden && element.isConnected && load();
  for (const type of ["visibilitychange", "focus"]) addEventListener(type, back);
  /** @param {Choice} choice */
  async function accept(choice) {
    await actions.acceptOffer(choice);
    await (choice.sources.length ? actions.retry({}) : load());
  }
  const load = follow(actions, element, (offer) => {
    const { library, offline } = offer;
    folder.hidden = !isOpen(offer);
    refresh(body, [offer.sources, lacksLibrary(offer)], () =>
      elsewhere ? invitation() : choicesView(offer, accept),
    );
    if (away && offer.allowed) {
      away = false;
      void actions.retry({});
    }
    if (!library || !finished) return;
    // A library that was searched has a line among the report's sources. Times are given to the second.
    const missed =
      !finished.plugins.some(({ name }) => name === "factchecks") &&
      Date.parse(library.updated ?? "") + 1000 > Date.parse(finished.created);
    news.hidden = library.updated ? !missed : library.state === "idle";
    const outcome = outcomeLine();
    const again = () => outcome.attempt(() => actions.retry({}));
    refresh(news, [library, folder.hidden], () => [
      ...libraryView(library),
      ...(library.state === "failed" && folder.hidden && !offline
        ? elsewhere
          ? [invitation()]
          : downloadView(actions, load, library)
        : []),
      library.count > 0 &&
        library.state === "idle" &&
        h("div", "row", button(t("Check again with them"), again)),
      outcome.element,
    ]);
  });

  /** Waits for the verdict, since the offer unfolds only where that is open. @param {Report} report */
  function show(report) {
    if (finished || report.state !== "done") return;
    finished = report;
    folder.open = report.verdict === "unverified";
    void load();
  }
  return { element, show };
}
