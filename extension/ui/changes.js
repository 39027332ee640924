// A copy laid over the picture being checked, with boxes where they differ and two ways to compare them.

import { t, tNodes } from "../lib/language.js";
import { button, field, h, link } from "./dom.js";
import { nameOf } from "./words.js";

/** @import { Evidence, Region } from "../lib/types.js" */
/** @import { EvidenceTools } from "./evidence.js" */

/** @param {Region} region @param {number} [number] */
export function regionBox(region, number) {
  const box = h("span", "region", number && h("b", {}, number));
  const [left, top, width, height] = region.map((share) => `${100 * share}%`);
  Object.assign(box.style, { left, top, width, height });
  return box;
}

/** @param {Evidence} copy @param {EvidenceTools} tools */
export function changesView(copy, tools) {
  const { warp = [], changed = [] } = copy.alignment ?? {};
  const theirs = tools.picture(t("The picture in “{source}”, aligned", { source: nameOf(copy) }), copy.id);
  const stage = h(
    "div",
    "stage",
    tools.picture(t("The picture being checked, with boxes where it differs")),
    h("div", "laid", theirs),
    changed.map((region) => regionBox(region)),
  );
  // The warp is between shares of each picture, and a CSS transform is in pixels.
  new ResizeObserver(() => {
    const [a = 1, b = 0, c = 0, d = 0, e = 1, f = 0, g = 0, k = 0] = warp;
    const { width: x, height: y } = stage.getBoundingClientRect();
    const matrix = [a, (d * y) / x, 0, g / x, (b * x) / y, e, 0, k / y, 0, 0, 1, 0, c * x, f * y, 0, 1];
    if (x && y) theirs.style.transform = `matrix3d(${matrix.join()})`;
  }).observe(stage);

  const slider = h("input", { type: "range", dir: "ltr", min: 0, max: 100, value: 100 });
  /** @param {boolean} on */
  const flick = (on) => {
    stage.classList.toggle("flickering", on);
    flicker.ariaPressed = String(on);
  };
  const flicker = button(t("Flicker"), () => flick(flicker.ariaPressed !== "true"));
  slider.addEventListener("input", () => {
    flick(false);
    stage.style.setProperty("--split", `${slider.value}%`);
  });
  flick(false);
  return [
    stage,
    h("div", "inline", field(t("Slide left to uncover the copy"), slider), flicker),
    h(
      "p",
      "small muted",
      tNodes("The copy: {source}. Either may be the edited one.", { source: link(copy.url, nameOf(copy)) }),
    ),
  ];
}
