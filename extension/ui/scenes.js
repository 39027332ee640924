// A video's scenes as a strip, each with its time and what was found of it.

import { t } from "../lib/language.js";
import { h, link } from "./dom.js";
import { showsPicture } from "./evidence.js";
import { markView } from "./parts.js";
import { datesOf, formatDay, MARKS, nameOf } from "./words.js";

/** @import { Report } from "../lib/types.js" */
/** @import { EvidenceTools } from "./evidence.js" */

/** @param {Report} report */
export const isVideo = ({ claim }) => claim.parts.some(({ kind }) => kind === "frame");

/** @param {number} seconds */
const clock = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

/** @param {Report} report @param {EvidenceTools} tools */
export function scenesView(report, tools) {
  if (!isVideo(report)) return undefined;
  const scenes = report.parts.map(({ number, verdict, summary }) => {
    const time = clock(report.claim.parts[number - 1].seconds ?? 0);
    const source = report.evidence.find((item) => item.part === number && showsPicture(item));
    const dated = source && datesOf(source)[0];
    const none = report.state === "running" ? MARKS.running : MARKS.empty;
    return h(
      "li",
      { class: "stack tight", title: summary },
      h("div", "plate", tools.picture(t("The scene at {time}", { time }), `p${number}`)),
      h("div", "row spread", h("strong", {}, time), markView(source ? MARKS[verdict] : none)),
      source && h("p", "small cited", link(source.url, nameOf(source))),
      source?.caption && h("p", { class: "small said", dir: "auto" }, source.caption),
      dated && h("p", "small muted", `${dated.label} ${formatDay(dated.date)}`),
    );
  });
  return h("ol", "strip", scenes);
}
