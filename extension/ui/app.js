// The server's own page. The part of its address after # names the screen: a check's id, one of SCREENS, or none.

import { Check } from "../lib/check.js";
import { droppedFiles, holdsFolder, isList } from "../lib/files.js";
import * as offering from "../lib/offer.js";
import * as server from "../lib/server.js";
import * as store from "../lib/store.js";
import { archiveView } from "./archive.js";
import { blurSwitch } from "./blur.js";
import { askExtension, onSearch, tellExtension } from "./bridge.js";
import { byId, fill } from "./dom.js";
import { historyView } from "./history.js";
import { listView } from "./list.js";
import { welcomeView } from "./offer.js";
import { checkView } from "./report.js";
import { showSources } from "./sources.js";
import { statusView } from "./status.js";
import { isTyping, uploadView } from "./upload.js";

const SCREENS = ["list", "archive", "sources"];

/** @type {Check | undefined} */
let check;

const past = historyView((id) => {
  if (location.hash === `#${id}`) location.hash = "";
});
const list = listView(() => past.load());
const archive = archiveView();
const upload = uploadView(
  async (submission) => void (location.hash = await server.submit(submission)),
  () => (location.hash = ""),
);
const welcome = welcomeView(offering, () => showSources(byId("sources"), welcome.load));
const blur = blurSwitch((blurred) => store.write("blurred", blurred));
blur.set(Boolean(await store.read("blurred")));

/** @param {string} id */
function openCheck(id) {
  let [shown, inList] = ["", id];
  const opened = new Check({ id }, (state) => {
    if (check !== opened) return;
    view.show(state);
    if (state.id && state.id !== id) {
      // The user may just have left, since the address changes before its event arrives.
      if (location.hash === `#${id}`) history.pushState(null, "", `#${state.id}`);
      tellExtension({ action: "move", check: id, to: (id = state.id) });
    }
    const listed = `${state.id} ${state.report?.state} ${state.report?.rating}`;
    if (listed !== shown) void past.load();
    shown = listed;
    if (state.report?.state === "done" && list.revise(inList, state.report)) inList = state.report.id;
  });
  const view = checkView(opened, (engine) =>
    askExtension({ action: "search", check: id, engine: engine.id }),
  );
  check = opened;
  fill(byId("check"), view.element);
  view.show({});
  view.element.focus({ preventScroll: true });
  scrollTo(0, 0);
  void opened.resume();
}

function route() {
  const id = location.hash.slice(1);
  const screen = SCREENS.includes(id) ? id : id ? "check" : "new";
  check?.stop();
  check = undefined;
  for (const name of ["new", "check", ...SCREENS]) byId(name).hidden = name !== screen;
  for (const link of byId("tools").querySelectorAll("a"))
    link.ariaCurrent = link.hash === location.hash ? "page" : null;
  if (screen === "archive") void archive.load();
  if (screen === "check") openCheck(id);
  if (screen === "sources") void showSources(byId("sources"), welcome.load);
  // A report makes the offer itself.
  byId("welcome").hidden = screen === "check" || screen === "archive";
  byId("welcome").dataset.screen = screen;
  if (screen !== "check") void welcome.load();
  void past.load();
}

/** Hands a drop or a paste to the screen that it is for. @param {Event} event @param {DataTransfer | null} data */
async function receive(event, data) {
  if (!data) return;
  const [file, ...others] = data.files;
  const taker = { "#list": list, "#archive": archive }[location.hash];
  const many = others.length || holdsFolder(data) || (file && isList({ path: file.name, file }));
  // Words copied from a document often come with a picture of themselves.
  const words = event.type === "paste" && isTyping(event) && data.getData("text/plain");
  if (words) return;
  if (!file || !(taker || many)) return upload.receive(event, data);
  event.preventDefault();
  if (!taker) location.hash = "list";
  void (taker ?? list).receive(await droppedFiles(data));
}

let started = false;
const status = statusView((connected) => {
  byId("status").hidden = connected;
  byId("workspace").hidden = !connected;
  // After an outage the screen stays as it was, with whatever the user had typed.
  if (connected && !started) route();
  started ||= connected;
});

byId("status").append(status.element);
byId("welcome").append(welcome.element);
byId("tools").append(blur.element);
byId("history").append(past.element);
byId("upload").append(upload.element);
byId("list").append(list.element);
byId("archive").append(archive.element);
addEventListener("paste", (event) => receive(event, event.clipboardData));
addEventListener("drop", (event) => receive(event, event.dataTransfer));
addEventListener("dragover", (event) => event.preventDefault());
onSearch((search) => check?.searched(search));
addEventListener("hashchange", route);
