// The server's plugins: consent for each, its settings, and a test.

import { t, tNodes } from "../lib/language.js";
import * as server from "../lib/server.js";
import { button, field, fill, form, h, outcomeLine } from "./dom.js";
import { markView } from "./parts.js";
import { setupView } from "./setup.js";
import { MARKS, SENT, titleOf } from "./words.js";

/** @import { Plugin, Setting } from "../lib/types.js" */

const DETAILS = t("Also allow searches by what is read from the picture: printed words, labels and a hash");

/** @type {Record<string, string>} */
const ANSWERS = { yes: t("yes"), no: t("no") };

/** @type {[string, string, (plugin: Plugin) => boolean][]} */
const GROUPS = [
  [
    t("Outside sources"),
    t("Nothing leaves this computer until you allow a source. Another address needs your consent again."),
    ({ kind, sends }) => kind !== "reasoner" && sends !== "nothing",
  ],
  [
    t("AI models"),
    t("These weigh the evidence and search for more. They send excerpts of it, from your archive too."),
    ({ kind }) => kind === "reasoner",
  ],
  [
    t("On this computer"),
    t("These send nothing anywhere."),
    ({ kind, sends }) => kind !== "reasoner" && sends === "nothing",
  ],
];

/** @param {HTMLElement} element @param {() => unknown} changed Called after any setting has. */
export async function showSources(element, changed) {
  try {
    const plugins = await server.plugins();
    const groups = GROUPS.filter(([, , holds]) => plugins.some(holds)).map(([title, about, holds]) =>
      h(
        "section",
        "stack",
        h("h2", {}, title),
        h("p", "muted", about),
        h(
          "ul",
          "card list",
          plugins.filter(holds).map((plugin) => pluginView(plugin, changed)),
        ),
      ),
    );
    fill(element, groups);
  } catch (error) {
    fill(element, h("p", "outcome failed", server.problemOf(error).message));
  }
}

/** @param {Plugin} plugin @param {() => unknown} changed */
function pluginView(plugin, changed) {
  const state = h("span");
  const reason = h("p", { class: "small muted", dir: "auto" });
  const title = titleOf(plugin.name);
  const control = h("div", "stack");
  const fields = h("div", "fields");
  const outcome = outcomeLine();
  /** @type {ReturnType<typeof settingView>[]} */
  let settings = [];

  /** @param {object} changes */
  async function change(changes) {
    try {
      plugin = await server.configure(plugin.name, changes);
      changed();
    } finally {
      showState();
    }
  }

  /** @param {string} key @param {string} label @param {boolean} checked @param {object} changes */
  function switchView(key, label, checked, changes) {
    const box = h("input", { type: "checkbox", role: "switch", checked, "data-key": key });
    box.addEventListener("change", () => outcome.attempt(() => change(changes)));
    return h("label", "switch", box, label);
  }

  /** The switches: consent where the plugin cannot run without it, and otherwise on or off. */
  function switches() {
    const { sends, ready, consent, enabled, destinations, picture_details: details } = plugin;
    if (sends === "nothing" || (ready && !consent))
      return switchView("switch", t("On"), enabled, { enabled: !enabled });
    const allowed = enabled && consent;
    const values = { what: SENT[sends], where: destinations.join(", ") };
    const label = destinations.length
      ? t("Allow it to send {what} to {where}", values)
      : t("Allow it to send {what}", values);
    return [
      switchView("switch", label, allowed, allowed ? { consent: false } : { consent: true, enabled: true }),
      plugin.local && h("p", "small muted", t("That server is on this computer, but it could pass them on.")),
      allowed && details !== null && switchView("details", DETAILS, details, { picture_details: !details }),
    ];
  }

  function showState() {
    fill(
      state,
      markView(
        plugin.ready ? { ...MARKS.ok, label: t("Ready") } : { ...MARKS.skipped, label: t("Not in use") },
      ),
    );
    // The switch already says why, where it is the cause.
    reason.textContent = ["ready", "off", "needs-consent"].includes(plugin.state) ? "" : plugin.detail;
    fill(control, switches());
  }

  function showSettings() {
    settings = [...plugin.settings, deadline(plugin)].map((setting) =>
      settingView(setting, () => outcome.attempt(() => save({ [setting.key]: null }))),
    );
    fill(
      fields,
      settings.map(({ element }) => element),
    );
  }

  /** @param {object} [more] */
  async function save(more) {
    const changes = Object.assign({}, ...settings.map((setting) => setting.change()), more);
    if (Object.keys(changes).length) {
      await change(changes);
      showSettings();
    }
    return t("Saved.");
  }

  async function test() {
    await save();
    outcome.element.textContent = t("Testing…");
    const { status, detail, seconds } = await server.testPlugin(plugin.name);
    if (status !== "ok" && status !== "empty") throw new Error(`${MARKS[status].label}. ${detail}`);
    return `${t("It works: it answered in {seconds} s.", { seconds: Math.round(10 * seconds) / 10 })} ${detail}`;
  }

  showState();
  showSettings();
  const controls = h(
    "div",
    "row",
    h("button", "primary", t("Save")),
    button(t("Test"), () => outcome.attempt(test)),
  );
  return h(
    "li",
    { class: "plugin", "data-plugin": plugin.name },
    h(
      "div",
      { class: "stack", role: "group", "aria-label": title },
      h("div", "row spread", h("h3", {}, title), state),
      plugin.description && h("p", { dir: "auto" }, plugin.description),
      control,
      reason,
      setupView(plugin, save),
      h(
        "details",
        "settings",
        h("summary", {}, t("Settings and test")),
        form(
          () => outcome.attempt(save),
          h("p", "small muted", tNodes("Its name in commands: {name}", { name: h("code", {}, plugin.name) })),
          fields,
          controls,
        ),
      ),
      outcome.element,
    ),
  );
}

/** Every plugin has this setting, so the server does not list it. @param {Plugin} plugin @returns {Setting} */
const deadline = ({ timeout }) => ({
  key: "timeout",
  help: t("Seconds before it is given up on."),
  type: "number",
  value: timeout,
  default: null,
  choices: [],
  required: false,
  set: false,
  from_environment: false,
});

/** @param {Setting} setting @param {() => unknown} forget */
function settingView(setting, forget) {
  const { key, type, value, choices } = setting;
  const numeric = type === "integer" || type === "number";
  const options = type === "boolean" ? ["yes", "no"] : choices;
  const shown = typeof value === "boolean" ? (value ? "yes" : "no") : String(value ?? "");
  const control = options.length
    ? h(
        "select",
        {},
        [...new Set([shown, ...options])].map((option) =>
          h(
            "option",
            { value: option, selected: option === shown },
            type === "boolean" ? ANSWERS[option] : option,
          ),
        ),
      )
    : h("input", {
        type: type === "secret" ? "password" : "text",
        inputmode: numeric ? "decimal" : null,
        value: shown,
        placeholder: type === "secret" && setting.set ? t("Saved. Type to replace it.") : setting.default,
        dir: "ltr",
        autocomplete: "off",
        spellcheck: "false",
      });
  control.dataset.key = key;
  control.disabled = setting.from_environment;
  const name = key.replace(/[_-]/g, " ").replace(/\b(url|api)\b|^./gi, (word) => word.toUpperCase());
  const element = h(
    "div",
    "stack tight",
    field(setting.required ? t("{name} (required)", { name }) : name, control),
    h(
      "p",
      "small muted",
      h("bdi", {}, setting.help),
      setting.from_environment && ` ${t("It is set in the server's environment.")}`,
    ),
    type === "secret" &&
      setting.set &&
      !control.disabled &&
      h("div", "row", button(t("Remove this key"), forget, "text")),
  );
  // The server reads each value as typed, so that one place decides what is valid.
  return { element, change: () => (control.value === shown ? {} : { [key]: control.value.trim() || null }) };
}
