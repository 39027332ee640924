// A collage with its parts numbered, and what was found of each.

import { t } from "../lib/language.js";
import { regionBox } from "./changes.js";
import { h, link } from "./dom.js";
import { showsPicture } from "./evidence.js";
import { markView } from "./parts.js";
import { MARKS, nameOf } from "./words.js";

/** @import { Report } from "../lib/types.js" */
/** @import { EvidenceTools } from "./evidence.js" */

/** @param {Report} report */
export const isCollage = ({ claim }) => claim.parts.some(({ kind }) => kind === "collage");

/** @param {Report} report @param {EvidenceTools} tools */
export function collageView(report, tools) {
  if (!isCollage(report)) return undefined;
  const boxes = report.claim.parts.map(({ region }, index) => region && regionBox(region, index + 1));
  const rows = report.parts.map(({ number, verdict, summary }) => {
    const source = report.evidence.find((item) => item.part === number && showsPicture(item));
    return h(
      "li",
      "stack tight",
      h("div", "row spread", h("h4", {}, t("Part {number}", { number })), markView(MARKS[verdict])),
      h("p", { dir: "auto" }, summary),
      source && h("p", "small cited", link(source.url, nameOf(source))),
    );
  });
  return [
    h("div", "stage", tools.picture(t("The collage, with its parts numbered")), boxes),
    h("ol", "list", rows),
  ];
}
