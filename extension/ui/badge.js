// The badge on a picture: the user's rating or else the verdict in a word, and the switch for its panel.

import { t } from "../lib/language.js";
import { byId, h, icon, refresh } from "./dom.js";
import { listen, tellOverlay } from "./link.js";
import { markOfState } from "./words.js";

/** @import { Mark } from "./words.js" */

const badge = byId("badge");

/** @param {import("../lib/types.js").CheckState} state */
function show(state) {
  const rating = state.report?.rating;
  /** A rating is in the user's own words, so it takes neither the colour nor the icon of the verdict. @type {Mark} */
  const mark = rating ? { label: rating, icon: "page", tone: "plain" } : markOfState(state);
  badge.className = `badge ${mark.tone}`;
  badge.title = rating ? t("Your rating: {rating}", { rating }) : mark.label;
  badge.ariaLabel = t("{verdict}. Show or hide Cutline's report", { verdict: badge.title });
  refresh(badge, mark, () => [icon(mark.icon), h("bdi", "label", mark.label)]);
}

badge.addEventListener("click", () => tellOverlay("toggle"));
addEventListener("focus", () => badge.focus());
show({});
listen(show);
