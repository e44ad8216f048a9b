// The list of groups with the coder's progress, and the share that needs no viewing.

import { ask, byId, element, say } from "./basics.js";
import { scope } from "./coding.js";
import { state, watch } from "./state.js";
import * as wall from "./wall.js";

const opened = new Map(); // the sections that the coder has folded or unfolded
let groups = [];
let asked = 0;

export async function load() {
  const turn = ++asked;
  const answer = await ask("groups", { scope: scope(), coder: state.coder }).catch((error) =>
    say(error.message),
  );
  if (turn !== asked || !answer) return;
  groups = answer.groups.map((group) => {
    return {
      ...group,
      title: group.section === "queues" ? group.label : `${group.section}: ${group.label}`,
    };
  });
  show();
  const usual =
    groups.find((group) => group.section === "disagreements") ??
    groups.find((group) => group.section !== "queues");
  if (!state.group && usual) wall.open(usual);
}

export function openNext(step) {
  const at = groups.findIndex((group) => group.source === state.group?.source);
  if (groups.length) wall.open(groups.at((at + step) % groups.length));
}

function row(group) {
  const { label, count, done } = group;
  const tally = element("small", {}, `${done ? `${done} / ` : ""}${count ?? ""}`);
  const button = element(
    "button",
    { className: "group", title: group.title },
    element("span", {}, label || "(no label)"),
    tally,
  );
  button.onclick = () => wall.open(group);
  button.ariaCurrent = group.source === state.group?.source;
  button.style.setProperty("--done", `${done ? (100 * done) / count : 0}%`);
  return button;
}

function show() {
  const sections = [...Map.groupBy(groups, (group) => group.section)].map(([name, own]) => {
    const open =
      own.some((group) => group.source === state.group?.source) ||
      (opened.get(name) ?? !name.endsWith(" modes"));
    const summary = element(
      "summary",
      { onclick: () => opened.set(name, !summary.parentNode.open) },
      name,
    );
    return element("details", { open }, summary, ...own.map(row));
  });
  byId("groups").replaceChildren(...sections);
}

watch(["codes"], load);
watch(["group"], show);
watch(["sheet"], () => {
  byId("rest").hidden = state.sheet.at_rest === null;
  byId("share").textContent = `${Math.floor(100 * state.sheet.at_rest)}%`;
});
