// Everything that a key or a button does, in the tables that also make the list of keys.

import { byId, clamp, element, request, say } from "./basics.js";
import { inTurn, openRecording, redo, undo } from "./coding.js";
import * as editing from "./editing.js";
import { frame, isSelected, select, view, zoom } from "./layout.js";
import * as player from "./player.js";
import * as sidebar from "./sidebar.js";
import { state, update } from "./state.js";
import * as wall from "./wall.js";

function changeRow(step) {
  view.row = clamp(view.row + step, 0, view.rows.length - 1);
  const { top, height } = view.rows[view.row];
  const scroller = byId("scroller");
  scroller.scrollTop = clamp(
    scroller.scrollTop,
    top + height - scroller.clientHeight,
    top - (view.row ? view.rows[0].height : 0),
  );
  view.stale = true;
}

function selectNext(step) {
  const row = view.rows[view.row];
  const at = row.marks[step > 0 ? "findLastIndex" : "findIndex"]((mark) => isSelected(row, mark));
  const beyond =
    step > 0
      ? row.marks.find((mark) => mark.end > state.time)
      : row.marks.findLast((mark) => mark.begin < state.time);
  const mark = at < 0 ? beyond : row.marks[at + step];
  if (!mark) return;
  select(row, mark);
  player.seek(mark.begin);
}

async function download() {
  const file = await (await request("elan", { recording: state.recording })).blob();
  const link = element("a", {
    href: URL.createObjectURL(file),
    download: `${state.sheet.name}.eaf`,
  });
  link.click();
  URL.revokeObjectURL(link.href);
}

function dismiss() {
  say();
  update({ selected: null });
}

const withSelection = (act) => () => inTurn(() => void (state.selected && act(state.selected)));
const nextRecording = (step) =>
  openRecording(clamp(state.recording + step, 0, state.setup.recordings.length - 1));
const click = (id) => () => byId(id).click();

// Each has its keys, what it does in words, and the deed.
const VIEWING = {
  play: [["Space"], "Play or pause", player.toggle],
  back: [["←"], "Previous frame", () => player.step(-1)],
  forward: [["→"], "Next frame", () => player.step(1)],
  farBack: [["Shift+←"], "Ten frames back", () => player.step(-10)],
  farForward: [["Shift+→"], "Ten frames on", () => player.step(10)],
  zoomIn: [["+", "="], "Zoom in", () => zoom(1 / 2)],
  zoomOut: [["-"], "Zoom out", () => zoom(2)],
  zoomTo: [
    ["Z"],
    "Zoom to the selection",
    withSelection(({ begin, end }) => frame(2 * begin - end - 0.5, 3 * (end - begin) + 1)),
  ],
  landmarks: [["K"], "Landmarks", click("landmarks")],
  curves: [["V"], "Curves", click("curves")],
  closeUp: [["F"], "Close-up of the face", click("close-up")],
  nextRecording: [["R"], "Next recording", () => nextRecording(1)],
  previousRecording: [["Shift+R"], "Previous recording", () => nextRecording(-1)],
  help: [["?"], "This list", () => byId("help").showModal()],
};
const GROUPS = {
  query: [["/"], "Write a query", () => byId("query").focus()],
  nextGroup: [["G"], "Next group", () => sidebar.openNext(1)],
  previousGroup: [["Shift+G"], "Previous group", () => sidebar.openNext(-1)],
  throwOut: [
    [..."1234567890"],
    "Throw one out, or take it back",
    (key) => wall.throwOut((Number(key) + 9) % 10),
  ],
  groupLabel: [["A"], "Write the group's label", () => wall.fields.focus()],
  labelShown: [["Enter"], "Label those shown, and go on", () => wall.labelOpen(false)],
  labelAll: [["Shift+Enter"], "Label the whole group", () => wall.labelOpen(true)],
  pageOn: [["PageDown"], "Next ten", () => wall.turn(1)],
  pageBack: [["PageUp"], "Previous ten", () => wall.turn(-1)],
  playAll: [["T"], "Play them in turn", wall.playAll],
  enlarge: [["W"], "Enlarge them, or go back", () => byId("wall").classList.toggle("enlarged")],
};
const CORRECTING = {
  up: [["↑"], "Tier above", () => changeRow(-1)],
  down: [["↓"], "Tier below", () => changeRow(1)],
  next: [["."], "Select the tier's next span", () => inTurn(() => selectNext(1))],
  previous: [[","], "Select its previous span", () => inTurn(() => selectNext(-1))],
  playOne: [["P"], "Play the selection", withSelection((span) => player.playInTurn([span]))],
  toBegin: [
    ["Home", "["],
    "Go to its first frame",
    withSelection(({ begin }) => player.seek(begin)),
  ],
  toEnd: [
    ["End", "]"],
    "Go to its last frame",
    withSelection(({ end }) => player.seek(end - 1e-3)),
  ],
  beginHere: [["I"], "Begin it with this frame", editing.beginHere],
  endHere: [["O"], "End it with this frame", editing.endHere],
  label: [["L"], "Label it", () => editing.fields.focus()],
  accept: [["C"], "Copy it to your tier", editing.accept],
  split: [["S"], "Split it before this frame", editing.split],
  merge: [["M"], "Merge it with the next like it", editing.merge],
  remove: [["Delete", "Backspace"], "Delete it", editing.remove],
  create: [["N"], "New code", () => editing.create()],
  undo: [["Ctrl+Z"], "Undo", undo],
  redo: [["Ctrl+Y", "Ctrl+Shift+Z"], "Redo", redo],
  elan: [["Ctrl+E"], "Export to ELAN", () => inTurn(download)],
  dismiss: [["Escape"], "Leave a field; select nothing", dismiss],
};
const ACTIONS = { ...VIEWING, ...GROUPS, ...CORRECTING };
const NAMES = { " ": "Space", ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓" };
const REPEATED = /[←→↑↓.,+=-]$|Ctrl/;

function nameOf({ key, ctrlKey, metaKey, shiftKey }) {
  const shifted = shiftKey && /^\p{L}/u.test(key); // for a sign or digit, Shift depends on the keyboard
  const name = NAMES[key] ?? (key.length === 1 ? key.toUpperCase() : key);
  return `${ctrlKey || metaKey ? "Ctrl+" : ""}${shifted ? "Shift+" : ""}${name}`;
}

document.onkeydown = (event) => {
  const { target } = event;
  if (!state.sheet || !event.key || event.altKey || document.querySelector("dialog[open]")) return;
  const key = nameOf(event);
  const typing = target.matches("input:not([type=checkbox]), select");
  if (typing && key === "Escape") target.blur();
  const inGroupLabel = key === "Shift+Enter" && target.form === byId("group-label");
  if (
    (typing && !inGroupLabel) ||
    (target.matches("button, summary, input") && ["Space", "Enter"].includes(key))
  )
    return;
  const action = Object.values(ACTIONS).find(([keys]) => keys.includes(key));
  if (!action) return;
  event.preventDefault();
  if (!event.repeat || REPEATED.test(key)) action[2](key);
};

// What is clicked with the mouse gives up the focus, so that Space and Enter keep their meaning.
document.onclick = ({ target, detail }) => {
  if (detail && document.activeElement.matches("button, summary, [type=checkbox]"))
    document.activeElement.blur();
  if (target === byId("message")) say();
  if (state.sheet) ACTIONS[target.dataset.do]?.[2]();
};
document.onchange = ({ target }) => target.matches("select:not([name])") && target.blur();

for (const [title, actions] of Object.entries({
  Viewing: VIEWING,
  Groups: GROUPS,
  Correcting: CORRECTING,
})) {
  const list = element("dl");
  for (const [name, [keys, words]] of Object.entries(actions)) {
    const shown = keys.length > 2 ? "1 to 0" : keys[0];
    list.append(element("dt", {}, shown), element("dd", {}, words));
    document.querySelector(`[data-do=${name}]`)?.setAttribute("title", `${words} (${shown})`);
  }
  byId("keys").append(element("section", {}, element("h3", {}, title), list));
}
