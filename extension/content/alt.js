// A picture's alt text, unless it says nothing or was written by a site's software.

import { GUESSED_ALT, GUESSED_ALT_ENDINGS } from "./sites.js";
import { tidy } from "./text.js";

/** Placeholders and file names. */
const EMPTY =
  /^((an? )?(embedded |post )?(image|photo|picture|video|img|thumbnail|bild|foto|imagen?|imagem|изображение|画像|이미지|صورة)[\s\d]*|\S+\.(jpe?g|png|webp|gif|avif))$/i;
const GUESSED = new RegExp(
  `(?:^|[.。] )(?:${GUESSED_ALT.join("|")})|(?:${GUESSED_ALT_ENDINGS.join("|")})\\.?$`,
  "iu",
);
/** "Photo by NAME on DATE." */
const SIGNED = /^(photo|video) (shared )?by .+ on \p{L}+ \d\d?, \d{4}\b/iu;
/** The same in other languages. Outside a post, such words may be a true description. */
const SIGNED_IN_POST =
  /^(photo|foto|vid[eé]o|vídeo|фото|видео) (\S+ ){0,2}(by|von|de|por|par|di|van|door|от) .+\b\d{4}\b/iu;

/** @param {Element} picture @param {boolean} inPost */
export function altText(picture, inPost) {
  // A picture opened by itself gets its address, or the browser's own words, for alt text.
  if (picture.matches("iframe") || picture.ownerDocument.contentType.startsWith("image/")) return "";
  // Social sites draw the picture as a background, and keep its text on an unseen twin.
  const twin = picture.matches("img") ? null : picture.parentElement?.querySelector(":scope > img");
  const texts = [
    ...["alt", "aria-label", "title"].map((name) => picture.getAttribute(name)),
    picture.querySelector(":scope > title")?.textContent,
    twin?.getAttribute("alt"),
  ].map((text) => tidy(text ?? ""));
  const useless = [EMPTY, GUESSED, SIGNED, ...(inPost ? [SIGNED_IN_POST] : [])];
  return texts.find((text) => text && !useless.some((pattern) => pattern.test(text))) ?? "";
}
