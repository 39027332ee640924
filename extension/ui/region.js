// Marks where a post's picture lies in its screenshot, by dragging or by typing.

import { t } from "../lib/language.js";
import { button, field, h } from "./dom.js";

/** @import { Region } from "../lib/types.js" */

const SIDES = [t("Left %"), t("Top %"), t("Width %"), t("Height %")];
/** @type {Region} */
const WHOLE = [0, 0, 1, 1];

/** @param {() => Promise<string>} picture Fetches the screenshot, as an address. */
export function regionEditor(picture) {
  const image = h("img", { alt: t("The screenshot. Drag around the post's picture."), draggable: "false" });
  const box = h("span", "region");
  const stage = h("div", "stage marking", image, box);
  const inputs = SIDES.map(() =>
    h("input", { type: "number", min: 0, max: 100, step: "any", oninput: draw }),
  );
  const element = h(
    "details",
    { ontoggle: async () => element.open && !image.src && (image.src = await picture()) },
    h("summary", {}, t("The picture within it")),
    h(
      "div",
      "stack",
      stage,
      h(
        "div",
        "sides",
        inputs.map((input, index) => field(SIDES[index], input)),
      ),
      h(
        "div",
        "row",
        button(t("Use all of it"), () => set(null), "text"),
      ),
    ),
  );

  const typed = () => /** @type {Region} */ (inputs.map(({ value }) => Number(value) / 100));

  function draw() {
    const [left, top, width, height] = typed().map((share) => `${100 * share}%`);
    Object.assign(box.style, { left, top, width, height });
  }

  /** @param {Region | null} region */
  function set(region) {
    (region ?? WHOLE).forEach(
      (share, index) => (inputs[index].value = String(Math.round(1000 * share) / 10)),
    );
    draw();
  }

  /** @param {PointerEvent} event */
  function pointed({ clientX, clientY }) {
    const { left, top, width, height } = image.getBoundingClientRect();
    return [(clientX - left) / width, (clientY - top) / height].map((share) =>
      Math.min(1, Math.max(0, share)),
    );
  }

  let start = [0, 0];
  stage.addEventListener("pointerdown", (event) => {
    start = pointed(event);
    stage.setPointerCapture(event.pointerId);
  });
  stage.addEventListener("pointermove", (event) => {
    const [[x, y], [fromX, fromY]] = [pointed(event), start];
    const [width, height] = [Math.abs(x - fromX), Math.abs(y - fromY)];
    if (stage.hasPointerCapture(event.pointerId) && Math.min(width, height) > 0.02)
      set([Math.min(x, fromX), Math.min(y, fromY), width, height]);
  });

  return { element, set, get: () => (String(typed()) === String(WHOLE) ? null : typed()) };
}
