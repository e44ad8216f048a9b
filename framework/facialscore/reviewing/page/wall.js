// A group's occurrences, looping side by side, to be labelled all at once.

import { byId, clamp, clock, element } from "./basics.js";
import { code, edit, inTurn, loadGroup } from "./coding.js";
import { footageOf } from "./footage.js";
import { LabelFields, combined, labelled } from "./labels.js";
import { LEAD, look, playInTurn } from "./player.js";
import { Screen } from "./screen.js";
import { current, place, state, update, watch } from "./state.js";

const SIZE = 10; // one for each digit key
const GAP = 6;
let first = 0;

const isOdd = (member) => member.codes.some((each) => each.odd);
const isOpen = (member) => !member.codes.length;
const shown = () => state.members.slice(first, first + SIZE);

/** Those not yet coded or, once all are, those to label again. */
function targets(members) {
  if (members.some(isOpen)) return members.filter(isOpen);
  return members.filter((member) => state.group.source === "odd ones" || !isOdd(member));
}

export const fields = new LabelFields(byId("group-label"), (labels, button) => {
  const plan = () =>
    targets(button?.name === "all" ? state.members : shown()).map((member) =>
      labelled(member, labels),
    );
  edit(plan, turnToOpen);
});

/** A key pressed once too often must not relabel what is done. */
export function labelOpen(all) {
  inTurn(
    () =>
      (all ? state.members : shown()).some(isOpen) &&
      byId(all ? "label-all" : "label-shown").click(),
  );
}

export async function open(group) {
  await inTurn(async () => {
    await loadGroup(group);
    first = 0;
    turnToOpen();
    const own = group.source?.startsWith("=");
    fields.fill({ label: own ? group.label : state.setup.vocabulary.length ? "" : group.guess });
  });
  if (!group.query || state.group !== group) return;
  byId("query").blur();
  playAll();
}

export const playAll = () => playInTurn(state.members.slice(first));

export function turn(pages) {
  first = clamp(
    first + pages * SIZE,
    0,
    Math.max(Math.ceil(state.members.length / SIZE) - 1, 0) * SIZE,
  );
  show();
}

function turnToOpen() {
  const next = state.members.findIndex((member, n) => n >= first && isOpen(member));
  turn(next < 0 ? 0 : Math.floor((next - first) / SIZE));
}

/** Throws an occurrence out of its group, or takes it back. */
export function throwOut(number) {
  const plan = (member) => {
    const add = isOdd(member) ? [] : [code(member, { odd: true })];
    return { recording: member.recording, remove: member.codes, add };
  };
  edit(() =>
    shown()
      .slice(number, number + 1)
      .map(plan),
  );
}

class Tile {
  constructor(number) {
    this.screen = new Screen(element("canvas"), true);
    [this.when, this.what] = [element("small"), element("span")];
    const key = (number + 1) % SIZE;
    const out = element(
      "button",
      { ariaLabel: `Throw out ${key}`, title: "Throw out, or take back" },
      `${key} ✕`,
    );
    out.onclick = () => throwOut(number);
    this.figure = element(
      "figure",
      {},
      this.screen.canvas,
      element("figcaption", {}, this.when, this.what),
      out,
    );
    this.figure.onclick = ({ target }) => target === out || playInTurn([this.member]);
  }

  show(member) {
    const moved = ["recording", "begin", "end"].some((key) => member?.[key] !== this.member?.[key]);
    this.member = member;
    this.figure.hidden = !member;
    this.screen.playing = Boolean(member);
    if (moved)
      this.screen.show(member && footageOf(member.recording), Math.max(member?.begin - LEAD, 0));
    if (!member) return;
    const { recordings } = state.setup;
    const note =
      member.note ??
      (recordings.length > 1
        ? recordings[member.recording]
        : `${(member.end - member.begin).toFixed(1)} s`);
    const codes = combined(member.codes);
    this.when.textContent = clock(member.begin, 1);
    this.what.textContent = isOdd(member) ? "thrown out" : codes || note;
    this.figure.title = [recordings[member.recording], member.note, codes]
      .filter(Boolean)
      .join("\n");
    this.figure.className = isOdd(member) ? "odd" : isOpen(member) ? "" : "coded";
    this.figure.classList.toggle("ranked", state.group.source === "rare");
    this.figure.classList.toggle(
      "current",
      Boolean(state.selected) && place(state.selected) === place(member),
    );
  }

  /** The line along the bottom shows the loop's progress. It is bright within the occurrence. */
  tick(now) {
    const { screen, member } = this;
    const drew = screen.tick(now, { ...look(), closeUp: true });
    if (!member) return;
    const [begin, end] = [member.begin - LEAD, member.end + LEAD];
    if (screen.time >= end) screen.seek(Math.max(begin, Math.min(member.begin, 0)));
    if (!drew) return;
    const { canvas, time } = screen;
    const pen = canvas.getContext("2d");
    pen.fillStyle = time >= member.begin && time < member.end ? "#f5b04c" : "#80868b";
    pen.fillRect(
      0,
      canvas.clientHeight - 3,
      (canvas.clientWidth * (time - begin)) / (end - begin),
      3,
    );
  }
}

const tiles = Array.from({ length: SIZE }, (_, number) => new Tile(number));
byId("tiles").append(...tiles.map((tile) => tile.figure));
export const tick = (now) => tiles.forEach((tile) => tile.tick(now));

/** As many columns as make the tiles largest. */
function arrange() {
  const { clientWidth, clientHeight, style } = byId("tiles");
  const count = Math.max(shown().length, 1);
  const side = (columns) =>
    Math.min(clientWidth / columns, clientHeight / Math.ceil(count / columns) - 20);
  const columns = [1, 2, 3, 4, 5].reduce((best, each) => (side(each) > side(best) ? each : best));
  const rows = Math.ceil(count / columns);
  const share = (whole, parts) => `${Math.floor((whole + GAP) / parts) - GAP}px`; // whole pixels keep them sharp
  const sizes = {
    columns,
    rows,
    width: share(clientWidth, columns),
    height: share(clientHeight, rows),
  };
  for (const [name, value] of Object.entries(sizes)) style.setProperty(`--${name}`, value);
}

function show() {
  const { group, members } = state;
  const [here, count] = [shown(), members.length];
  tiles.forEach((tile, n) => tile.show(here[n]));
  arrange();
  const left = members.filter(isOpen).length;
  byId("title").textContent = group?.title ?? "Choose a group, or write a query";
  byId("said").textContent = byId("said").title =
    group?.said || (group ? `${left} of ${count} left to code` : "");
  byId("page").textContent = count ? `${first + 1}–${first + here.length} of ${count}` : "none";
  for (const [id, word, own] of [
    ["label-shown", "shown", here],
    ["label-all", "in all", members],
  ]) {
    const number = targets(own).length;
    byId(id).textContent = `${own.some(isOpen) || !number ? "Label" : "Relabel"} ${number} ${word}`;
    byId(id).disabled = !number;
  }
}

new ResizeObserver(arrange).observe(byId("tiles"));
watch(["members", "selected"], () => turn(0));
watch(["members"], () => state.selected && update({ selected: current(state.selected) }));
