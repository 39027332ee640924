// How much a style's colours hide of what lies under them, from 0 to 1.

const COLOUR = /\b(?:rgba?|color|(?:ok)?l(?:ab|ch))\([^()]*\)/g;

/** @param {string} colour As a computed style gives it. */
export const alphaOf = (colour) => Number(/(?:^rgba.*,|\/)\s*([\d.]+)\)$/.exec(colour)?.[1] ?? 1);

/**
 * What a box is sure to hide at every point of it. Pictures, canvases and masked shapes count for nothing:
 * those that let clicks through are mostly clear, as watermarks and confetti are.
 * @param {CSSStyleDeclaration} style
 */
export function veilOf(style) {
  if (style.visibility !== "visible" || style.clipPath !== "none" || style.maskImage !== "none") return 0;
  if (style.backdropFilter !== "none") return 1;
  const stops = style.backgroundImage.match(COLOUR)?.map(alphaOf) ?? [0];
  const paint = Math.max(alphaOf(style.backgroundColor), Math.min(...stops));
  return style.mixBlendMode === "normal" ? paint : paint / 2;
}
