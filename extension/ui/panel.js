// The panel: a check's report, in a frame beside the picture or in a window of its own.

import { ACTIONS } from "../lib/check.js";
import { accessTo } from "../lib/engines.js";
import { listOf, t } from "../lib/language.js";
import { blurSwitch } from "./blur.js";
import { byId, iconButton } from "./dom.js";
import { ask, listen, tellOverlay } from "./link.js";
import { checkView } from "./report.js";
import { watchSight } from "./sight.js";

const relayed = ACTIONS.map((action) => [
  action,
  (/** @type {unknown[]} */ ...parameters) => ask("act", { action, parameters }),
]);
const framed = window !== top;
const inSight = framed ? watchSight() : () => true;

/** @type {import("./report.js").StartSearch} */
async function search(engine) {
  // A click that a page may have won with a decoy is no consent. Then the search's tab asks.
  const agreed = inSight();
  if (agreed && !(await chrome.permissions.request(accessTo(engine)))) {
    const sites = listOf(engine.hosts);
    throw new Error(t("Nothing was sent. To search, Cutline needs access to {sites}.", { sites }));
  }
  await ask("search", { engine: engine.id, agreed });
}

// A page can draw a decoy over its frames, so a click in one is not taken as consent.
const chooseSources = framed ? () => ask("options") : undefined;
const view = checkView(Object.fromEntries(relayed), search, { folded: true, chooseSources });
const blur = blurSwitch((blurred) => ask("blur", { blurred }));

let held = false;
/** While the user works in the panel, it stays even if its picture goes. @param {boolean} wanted */
function hold(wanted) {
  if (wanted !== held) void tellOverlay(wanted ? "hold" : "release");
  held = wanted;
}

byId("tools").append(
  blur.element,
  iconButton("history", t("Open in Cutline's history"), () => ask("history")),
  iconButton("settings", t("Sources and options"), () => ask("options")),
);
if (framed) {
  byId("tools").append(
    iconButton("hide", t("Hide the report"), () => tellOverlay("hide")),
    iconButton("close", t("Close and remove the badge"), () => tellOverlay("close")),
  );
  addEventListener("focus", () => {
    if (document.activeElement === document.body) view.element.focus({ preventScroll: true });
  });
  addEventListener("keydown", (event) => {
    if (event.key === "Escape" && !event.isComposing) void tellOverlay("hide");
    else hold(true);
  });
  document.documentElement.addEventListener("pointerenter", () => hold(true));
  document.documentElement.addEventListener("pointerleave", () => hold(false));
  addEventListener("blur", () => hold(false));
}
byId("scroller").append(view.element);
view.show({});

const resize = () => tellOverlay("resize", byId("bar").offsetHeight + view.element.offsetHeight + 1);
new ResizeObserver(resize).observe(view.element);
void resize();

// The choice comes before any report, so that a picture never flashes up unblurred.
blur.set(await ask("blur").catch(() => false));
listen(view.show);
