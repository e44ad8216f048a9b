// Corrections to the selected span. One of the machine's is copied to the coder's tier first.

import { byId, clock } from "./basics.js";
import { code, edit, selection } from "./coding.js";
import { LabelFields, combined, labelled } from "./labels.js";
import { footage, pause } from "./player.js";
import { state, update, watch } from "./state.js";

const NEW_LENGTH = 0.5; // seconds
export const fields = new LabelFields(byId("own-label"), (labels) =>
  change((span) => labelled(span, labels)),
);

/** `plan` turns the selected span into an edit. What is added at its place is then selected. */
function change(plan) {
  const needed = () => {
    if (!state.selected)
      throw new Error(
        "Nothing is selected. Click an event or a code, or press . for the next one.",
      );
    return [plan(state.selected)];
  };
  return edit(needed, selectAdded);
}

function selectAdded([{ add }]) {
  update({ selected: selection(add.filter((each) => each.begin === add.at(-1).begin)) });
}

const codesFor = (span) => (span.codes.length ? span.codes : [code(span)]);
const playhead = () => footage().timeOf(footage().frameAt(state.time));

function checked(codes) {
  const { begin, end } = state.sheet;
  const within = codes.map((each) =>
    code(each, { begin: Math.max(each.begin, begin), end: Math.min(each.end, end) }),
  );
  if (within.some((each) => each.begin >= each.end))
    throw new Error("A code must end after it begins.");
  return within;
}

/** `ends` has a new `begin` or `end`. */
export function reshape(ends) {
  return change((span) => ({
    remove: span.codes,
    add: checked(codesFor(span).map((each) => code(each, ends))),
  }));
}

export const beginHere = () => reshape({ begin: playhead() });
export const endHere = () => reshape({ end: footage().timeOf(footage().frameAt(state.time) + 1) });
export const accept = () => reshape({});

export function create(begin = playhead(), end = footage().snap(begin + NEW_LENGTH)) {
  const labels = fields.labels.length ? fields.labels : [{ label: "unlabelled" }];
  fields.focus(); // at once, so that a quick typist's label is not taken for commands
  return edit(
    () => [{ remove: [], add: checked(labels.map((label) => code({ begin, end }, label))) }],
    selectAdded,
  );
}

export function split() {
  const time = playhead();
  return change((span) => {
    if (time <= span.begin || time >= span.end)
      throw new Error("Put the playhead inside the selection to split it.");
    const halves = [{ end: time }, { begin: time }];
    return {
      remove: span.codes,
      add: halves.flatMap((half) => codesFor(span).map((each) => code(each, half))),
    };
  });
}

/** Joins the selection to the next span with its label: a code, or an event of the same tier. */
export function merge() {
  return change((span) => {
    const own = span.codes.length > 0;
    const pairs = codesFor(span).map((each) => {
      const others = own ? state.codes.filter((other) => !other.odd) : (span.stave?.marks ?? []);
      const next = others.find((other) => other.label === each.label && other.begin > each.begin);
      if (!next) throw new Error(`There is no later ${each.label} to merge with.`);
      return { next, joined: code(each, { end: Math.max(each.end, next.end) }) };
    });
    return {
      remove: own ? [...span.codes, ...pairs.map(({ next }) => next)] : [],
      add: pairs.map(({ joined }) => joined),
    };
  });
}

export function remove() {
  return change((span) => {
    if (!span.codes.length)
      throw new Error("Only your own codes can be deleted. The other tiers stay as they are.");
    return { remove: span.codes, add: [] };
  });
}

byId("own-label").addEventListener("focusin", pause); // playing in turn would move the selection

watch(["selected"], () => {
  const span = state.selected;
  const range = span ? `${clock(span.begin, 2)} – ${clock(span.end, 2)}` : "Nothing selected";
  byId("selected").textContent = range;
  if (!span || byId("own-label").contains(document.activeElement)) return;
  fields.fill(span.codes.length > 1 ? { label: combined(span.codes) } : (span.codes[0] ?? span));
});
