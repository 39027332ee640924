// Which of two boxes is painted over the other, by CSS's rules of stacking.

import { ancestry, holds, isBefore, lineage, parentOf, styleOf } from "./dom.js";

/** @import { Veil } from "./veils.js" */
/** @typedef {Veil & {level: number}} Step A box, and its level within the stacking context around it. */

/** Boxes in the flow lie over those with a negative `z-index`, and under all other positioned ones. */
const IN_FLOW = -0.5;
const EFFECTS =
  "transform translate rotate scale perspective filter backdrop-filter clip-path mask-image".split(" ");

/** The level of a box that forms a stacking context. @param {Veil} box */
function levelOf({ element, pseudo }) {
  if (!pseudo && element.matches(":modal, :popover-open")) return Infinity;
  const style = styleOf(element, pseudo);
  const parent = pseudo ? element : parentOf(element);
  const ordered = style.position !== "static" || (parent && /flex|grid/.test(styleOf(parent).display));
  if (ordered && style.zIndex !== "auto") return Number(style.zIndex);
  const stacks =
    ["fixed", "sticky"].includes(style.position) ||
    style.opacity !== "1" ||
    style.isolation === "isolate" ||
    style.mixBlendMode !== "normal" ||
    /layout|paint|strict|content/.test(style.contain) ||
    /transform|opacity|filter/.test(style.willChange) ||
    EFFECTS.some((name) => style.getPropertyValue(name) !== "none");
  return stacks ? 0 : undefined;
}

/** The stacking contexts around a box, outermost first, and then its place in the last. @param {Veil} box */
function stepsTo(box) {
  /** @type {Veil[]} */
  const boxes = [...(box.pseudo ? [box] : []), ...[...lineage(box.element)].map((element) => ({ element }))];
  /** @type {Step[]} */
  const steps = [];
  for (const at of boxes) {
    const level = levelOf(at);
    const positioned = !steps.length && styleOf(at.element, at.pseudo).position !== "static";
    if (level !== undefined && !steps.length && at !== boxes[0]) steps.push({ ...box, level: IN_FLOW });
    if (level !== undefined || positioned) steps.unshift({ ...at, level: level ?? 0 });
    if (level === Infinity) break;
  }
  return steps.length ? steps : [{ ...box, level: IN_FLOW }];
}

/** Whether a box comes after an element in the markup. @param {Veil} box @param {Element} other */
const follows = ({ element, pseudo }, other) =>
  holds(element, other) ? pseudo === "::after" : isBefore(other, element);

/** @param {Veil} box @param {Element} picture */
export function paintsOver(box, picture) {
  // A picture in a frame is painted with that frame.
  const under = ancestry(picture).find((at) => at.ownerDocument === box.element.ownerDocument);
  if (!under) return false;
  const [ours, theirs] = [stepsTo(box), stepsTo({ element: under })];
  const fork = ours.findIndex((step, depth) => step.pseudo || step.element !== theirs[depth]?.element);
  if (fork < 0) return false;
  const [step, other] = [ours[fork], theirs[fork] ?? { element: under, level: IN_FLOW }];
  return step.level === other.level ? follows(step, other.element) : step.level > other.level;
}
