// Lets the user point out a picture or drag a region, with the mouse or the keyboard.

import { t } from "../lib/language.js";
import { area, boxOf, centre, clip, isFrame, stackAt, viewport } from "./dom.js";
import { isOurs, Layer, NOTICE, place, styled } from "./layer.js";
import { pictureAt, visiblePictures } from "./locate.js";

/** @import { Box } from "../lib/types.js" */
/** @import { Anchor } from "./main.js" */

const LEAST_DRAG = 16;
/** @type {Record<string, number>} */
const STEPS = { Tab: 1, ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };

let abandon = () => {};

/** @param {string} prompt @returns {Promise<Anchor | undefined>} Nothing if the user gave up. */
export function pick(prompt) {
  abandon();
  const layer = new Layer();
  const screen = styled(
    "div",
    "position: fixed; inset: 0; cursor: crosshair; outline: 0; touch-action: none; user-select: none;",
  );
  const frame = styled(
    "div",
    "position: fixed; pointer-events: none; outline: 2px solid #fff; box-shadow: 0 0 0 200vmax rgb(12 18 30 / 45%);",
  );
  const notice = styled("div", NOTICE);
  const help = `${prompt} ${t("Arrow keys and Enter choose a picture; Esc cancels.")}`;
  Object.assign(screen, { tabIndex: -1, role: "application", ariaLabel: `Cutline. ${help}` });
  Object.assign(notice, { role: "status", textContent: help });
  screen.append(frame, notice);
  layer.surface.append(screen);
  const before = /** @type {HTMLElement | null} */ (document.activeElement);
  screen.focus({ preventScroll: true });

  /** @type {Element | undefined} */
  let current;
  /** @type {PointerEvent | undefined} */
  let start;
  /** @param {Element | undefined} element */
  const highlight = (element) => {
    current = element;
    place(frame, element ? boxOf(element) : { x: -9, y: -9, width: 0, height: 0 });
  };
  highlight(undefined);

  return new Promise((resolve) => {
    const listening = new AbortController();
    /** @param {Anchor} [anchor] */
    const finish = (anchor) => {
      listening.abort();
      layer.remove();
      before?.focus?.({ preventScroll: true });
      abandon = () => {};
      resolve(anchor);
    };
    abandon = finish;

    /**
     * Only the user's own events count: a page must not be able to choose.
     * @template {keyof WindowEventMap} K @param {K} type @param {(event: WindowEventMap[K]) => void} handle
     */
    const on = (type, handle) => {
      /** @param {WindowEventMap[K]} event */
      const listener = (event) => {
        if (!event.isTrusted) return;
        event.stopImmediatePropagation();
        handle(event);
      };
      addEventListener(type, listener, { capture: true, signal: listening.signal });
    };

    on("pointerdown", (event) => {
      event.preventDefault();
      if (event.button === 0) start = event;
      else finish();
    });
    on("pointermove", (event) => {
      const region = start && dragged(start, event);
      if (region) place(frame, region);
      else highlight(pictureAt(event.clientX, event.clientY));
    });
    on("pointerup", (event) => {
      if (!start) return;
      const region = dragged(start, event);
      start = undefined;
      if (region) return finish(anchorFor(region));
      const element = pictureAt(event.clientX, event.clientY);
      if (element) finish({ element });
      else notice.textContent = t("No picture was found there. Drag around it instead; Esc cancels.");
    });
    on("keydown", (event) => {
      if (event.key === "Escape") finish();
      else if (event.key === "Enter" && current) finish({ element: current });
      else if (event.key in STEPS) {
        const pictures = visiblePictures();
        const step = event.shiftKey ? -1 : STEPS[event.key];
        const from = current ? pictures.indexOf(current) : Math.min(0, -step);
        const index = (from + step + pictures.length) % pictures.length;
        highlight(pictures[index]);
        const name = current?.getAttribute("alt")?.slice(0, 80) || t("no description");
        notice.textContent = current
          ? t("Picture {number} of {all}: {name}. Enter verifies it.", {
              number: index + 1,
              all: pictures.length,
              name,
            })
          : t("There is no picture on the screen. Page Up and Page Down scroll.");
      } else return;
      event.preventDefault();
    });
    addEventListener("scroll", () => highlight(current), { capture: true, signal: listening.signal });
  });
}

/** @param {PointerEvent} from @param {PointerEvent} to @returns {Box | undefined} */
function dragged(from, to) {
  const [width, height] = [Math.abs(to.clientX - from.clientX), Math.abs(to.clientY - from.clientY)];
  if (width < LEAST_DRAG || height < LEAST_DRAG) return undefined;
  const box = { x: Math.min(from.clientX, to.clientX), y: Math.min(from.clientY, to.clientY), width, height };
  return clip(box, viewport());
}

/** Ties a region to the element under it, which gives it a caption and makes it scroll. @param {Box} region */
function anchorFor(region) {
  const stack = stackAt(...centre(region)).filter((element) => !isOurs(element));
  const holder = stack.find((at) => isFrame(at) || area(clip(boxOf(at), region)) > area(region) / 2);
  const element = pictureAt(...centre(region)) ?? holder ?? document.documentElement;
  const corner = boxOf(element, { x: 0, y: 0, width: 0, height: 0 });
  return { element, part: { ...region, x: region.x - corner.x, y: region.y - corner.y } };
}
