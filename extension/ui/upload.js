// A new check from a picture or video that is dropped, pasted, chosen or linked.

import { t } from "../lib/language.js";
import { field, fill, form, h, icon, outcomeLine, webUrl } from "./dom.js";

/** Whether the event is in a field for text. @param {Event} event */
export const isTyping = ({ target }) =>
  target instanceof Element && target.matches("textarea, input:not([type=file])");

/** @param {(submission: import("../lib/types.js").Submission) => Promise<void>} submit @param {() => void} reveal */
export function uploadView(submit, reveal) {
  /** @type {File | undefined} */
  let image;
  const file = h("input", {
    type: "file",
    accept: "image/*,.heic,.heif,.avif,.mp4,.m4v,.mov,.webm",
    class: "unseen",
  });
  const preview = h("span", "stack tight");
  const zone = h("label", "drop", file, preview);
  const address = h("input", { inputmode: "url", placeholder: "https://", spellcheck: "false", dir: "ltr" });
  const caption = h("textarea", {
    rows: 3,
    dir: "auto",
    placeholder: t("Leave it empty to see only where the picture has been."),
  });
  const posted = h("input", { type: "date" });
  const page = h("input", { inputmode: "url", placeholder: "https://", spellcheck: "false", dir: "ltr" });
  const start = h("button", "primary", t("Verify"));
  const outcome = outcomeLine();

  /** @param {File | undefined} chosen */
  function choose(chosen) {
    image = chosen;
    URL.revokeObjectURL(preview.querySelector("img")?.src ?? "");
    if (!chosen)
      return fill(
        preview,
        icon("picture"),
        h("strong", {}, t("Drop or paste a picture")),
        h("span", "muted", t("or a video, or choose a file")),
      );
    address.value = "";
    // The server reads formats that the browser cannot show, such as HEIC.
    const shown = h("img", {
      src: URL.createObjectURL(chosen),
      alt: "",
      onerror: () => shown.replaceWith(icon("picture")),
    });
    fill(preview, h("span", "plate", shown), h("strong", { dir: "auto" }, chosen.name));
  }

  /** @param {Event} event @param {DataTransfer | null} data */
  function receive(event, data) {
    const dropped = data?.files[0];
    const url = !isTyping(event) && webUrl(data?.getData("text/uri-list") || data?.getData("text/plain"));
    if (!dropped && !url) return;
    event.preventDefault();
    choose(dropped);
    if (!dropped && url) address.value = url.href;
    reveal();
    caption.focus();
  }

  async function verify() {
    const url = address.value.trim();
    if (!image && !url) throw new Error(t("Choose a picture, or give its address."));
    const fields = {
      caption: caption.value,
      image_url: url,
      posted: posted.value,
      page_url: page.value.trim(),
      capture: "file",
    };
    start.disabled = true;
    if (image?.type.startsWith("video/")) start.textContent = t("Finding its scenes…");
    await submit({ image, fields }).finally(() =>
      Object.assign(start, { disabled: false, textContent: t("Verify") }),
    );
    element.reset();
    choose(undefined);
  }

  file.addEventListener("change", () => choose(file.files?.[0]));
  address.addEventListener("input", () => choose(undefined));
  choose(undefined);

  const element = form(
    () => outcome.attempt(verify),
    zone,
    field(t("Or the picture's address"), address),
    field(t("Caption"), caption),
    h("div", "fields", field(t("Posted on (optional)"), posted), field(t("Page it was on (optional)"), page)),
    h("div", "row", start),
    outcome.element,
  );
  return { element, receive };
}
