// The page's side of the record. Everything that reads or changes it waits its turn, and the page
// shows an edit only once the server has it on disk.

import { ask, byId, micro, say } from "./basics.js";
import { forgetFootage } from "./footage.js";
import { state, update } from "./state.js";

const BLANK = {
  begin: 0,
  end: 0,
  label: "",
  side: null,
  intensity: null,
  source: null,
  source_time: null,
  odd: false,
};
const [past, future] = [[], []];
let line = Promise.resolve();
let revision;

/** A code with exactly its own fields, each from the last of these that has it. */
export function code(...parts) {
  const all = Object.assign({}, BLANK, ...parts);
  const fields = Object.keys(BLANK).map((name) => [name, all[name]]);
  return { ...Object.fromEntries(fields), begin: micro(all.begin), end: micro(all.end) };
}

const same = (a, b) => Object.keys(BLANK).every((name) => a[name] === b[name]);
export const selection = (codes) => (codes.length ? { ...codes[0], codes } : null);
export const scope = () =>
  byId("scope").value === "all" && state.setup.recordings.length > 1 ? null : state.recording;

function status(text, failed = false) {
  byId("saved").textContent = text;
  byId("saved").classList.toggle("failed", failed);
}

export function inTurn(task) {
  line = line.then(task).catch((error) => {
    if (error.gone) status("Not saving", true);
    say(error.message);
  });
  return line;
}

export function openRecording(recording) {
  return inTurn(async () => {
    if (state.sheet && recording === state.recording) return;
    const [sheet, own] = await Promise.all([
      ask("sheet", { recording }),
      ask("codes", { recording, coder: state.coder }),
    ]);
    revision = own.revision;
    const group = scope() === null ? {} : { group: null, members: [] };
    update({ recording, sheet, codes: own.codes, selected: null, time: sheet.begin, ...group });
    status(sheet.saved ? "" : "View only", !sheet.saved);
  });
}

export async function loadGroup(group) {
  const { source, query } = group;
  const { members, said } = await ask("members", {
    scope: scope(),
    coder: state.coder,
    source,
    query,
  });
  update({ group: Object.assign(group, { said }), members });
}

/** Fetches whatever has changed: by an edit here, in another tab, or by scoring again. */
export async function refresh(always = false) {
  const { recording, coder, selected } = state;
  const own = await ask("codes", { recording, coder, revision: always ? undefined : revision });
  revision = own.revision;
  if (own.edition !== state.sheet.edition) {
    forgetFootage(recording);
    update({ sheet: await ask("sheet", { recording }) });
  }
  if (!own.codes) return;
  const intact = selected?.codes.every((each) => own.codes.some((other) => same(each, other)));
  update({ codes: own.codes, selected: intact ? selected : null });
  if (state.group) await loadGroup(state.group);
}

/** Makes the changes, and notes on `stack` how to take them back. */
async function commit(changes, stack) {
  status("Saving…");
  const failed = (error) => {
    status("Not saved", true);
    throw error;
  };
  const { done, refused } = await ask("edit", { coder: state.coder, changes }).catch(failed);
  if (done.length)
    stack.push(done.map(({ recording, remove, add }) => ({ recording, remove: add, add: remove })));
  byId("undo").disabled = !past.length;
  byId("redo").disabled = !future.length;
  await refresh(true);
  if (refused) failed(new Error(refused));
  status("Saved");
  say();
}

/** `plan` is called when its turn comes. It returns parts with `remove`, `add` and a `recording`. */
export function edit(plan, after) {
  return inTurn(async () => {
    const parts = plan();
    const changes = [...Map.groupBy(parts, (part) => part.recording ?? state.recording)].map(
      ([recording, own]) => ({
        recording,
        remove: own.flatMap((part) => part.remove),
        add: own.flatMap((part) => part.add),
      }),
    );
    if (!changes.length) return;
    future.length = 0;
    await commit(changes, past);
    after?.(parts);
  });
}

const travel = (from, to) =>
  inTurn(async () => {
    if (!from.length) return;
    const changes = from.pop();
    await commit(changes, to);
    const [{ recording, add }] = changes;
    if (changes.length === 1 && recording === state.recording && add.length === 1)
      update({ selected: selection(add) });
  });
export const undo = () => travel(past, future);
export const redo = () => travel(future, past);

export async function signIn(coder) {
  await ask("codes", { recording: state.recording, coder });
  past.length = future.length = 0;
  update({ coder, selected: null });
}
