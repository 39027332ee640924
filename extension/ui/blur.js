// The switch that blurs every picture on a screen, for those who check distressing ones all day.

import { t } from "../lib/language.js";
import { iconButton } from "./dom.js";

/** Disabled until it is `set`, which would undo a press. @param {(blurred: boolean) => unknown} remember */
export function blurSwitch(remember) {
  /** @param {boolean} blurred */
  const set = (blurred) => {
    document.documentElement.classList.toggle("blurred", blurred);
    element.ariaPressed = String(blurred);
    element.disabled = false;
  };
  const element = iconButton("blur", t("Blur pictures"), () => {
    set(element.ariaPressed !== "true");
    remember(element.ariaPressed === "true");
  });
  element.disabled = true;
  return { element, set };
}
