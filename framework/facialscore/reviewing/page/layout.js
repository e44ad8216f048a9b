// Where things lie in the score: the stretch of time in view, and a row for each tier.

import { ask, byId, clamp, micro, say } from "./basics.js";
import { code, selection } from "./coding.js";
import { state, update, watch } from "./state.js";

export const [GUTTER, LANE, BAND, PAD] = [104, 17, 42, 3]; // pixels
const [MOST_LANES, BRIEFEST, FIRST_VIEW] = [8, 0.2, 30];

export const view = { begin: 0, end: 1, rows: [], row: 0, draft: null, stale: true };
const room = () => byId("staves").clientWidth - GUTTER - 10;
export const xOf = (time) => GUTTER + ((time - view.begin) / (view.end - view.begin)) * view.room;
export const timeAt = (x) => view.begin + ((x - GUTTER) / view.room) * (view.end - view.begin);

export function frame(begin, length) {
  const { sheet } = state;
  length = clamp(length, BRIEFEST, Math.max(sheet.end - sheet.begin, BRIEFEST));
  view.begin = Math.max(Math.min(begin, sheet.end - length), sheet.begin);
  view.end = view.begin + length;
  view.stale = true;
}

export const pan = (seconds) => frame(view.begin + seconds, view.end - view.begin);

export function zoom(factor, about = clamp(state.time, view.begin, view.end)) {
  const length = Math.max((view.end - view.begin) * factor, BRIEFEST);
  frame(about - ((about - view.begin) * length) / (view.end - view.begin), length);
}

/** Gives each mark the first lane that is free, and returns how many are needed. */
function stack(marks) {
  const ends = [];
  for (const mark of marks) {
    const free = ends.findIndex((end) => end <= mark.begin);
    mark.lane = free < 0 ? Math.min(ends.length, MOST_LANES - 1) : free;
    ends[mark.lane] = Math.max(mark.end, mark.begin + 1e-6);
  }
  return ends.length;
}

let staves = [];
let framed; // the recording that the view was set for

function readSheet() {
  staves = state.sheet.staves.map((given) => {
    const columns = Object.entries(given.marks);
    const stave = { ...given, curve: 0 };
    stave.marks = given.marks.begin.map((_, n) =>
      Object.fromEntries(columns.map(([name, values]) => [name, values[n]])),
    );
    return Object.assign(stave, { lanes: Math.max(stack(stave.marks), 1) });
  });
  if (framed === state.recording) return;
  frame(state.sheet.begin, FIRST_VIEW);
  byId("others").checked ||= staves.some((stave) => stave.name === "disagreements");
  framed = state.recording;
}

async function fetchCurve(stave) {
  const name = stave.curves[stave.curve];
  const line = (stave.line = { name, times: [], values: [] });
  const { times, values } = await ask("curve", { recording: state.recording, name });
  const sorted = Float32Array.from(values.filter((value) => value !== null)).sort();
  Object.assign(line, {
    times,
    values: Float32Array.from(values, (value) => value ?? NaN),
    low: sorted[0],
    high: sorted.at(-1),
  });
  view.stale = true;
}

export function layOut() {
  if (!state.sheet) return;
  const marks = state.codes.filter((each) => !each.odd).map((each) => ({ ...each }));
  const own = {
    name: state.coder,
    own: true,
    marks,
    lanes: Math.max(stack(marks), 2),
    unknown: [],
    curves: [],
  };
  const theirs = staves.filter(
    (stave) => ![state.coder, `${state.coder}_odd`].includes(stave.name),
  );
  byId("others").parentNode.hidden = !theirs.some((stave) => stave.coder);
  const shown = theirs.filter((stave) => !stave.coder || byId("others").checked);
  const near = (stave) => Boolean(stave.coder) || stave.name === "disagreements";
  view.rows = [own, ...shown.sort((a, b) => near(b) - near(a))];
  let top = 0;
  for (const row of view.rows) {
    row.band = byId("curves").checked && row.curves.length ? BAND : 0;
    if (row.band && row.line?.name !== row.curves[row.curve])
      fetchCurve(row).catch((error) => say(error.message));
    Object.assign(row, { top, height: row.lanes * LANE + row.band + 2 * PAD });
    top += row.height;
  }
  byId("staves").style.height = `${top}px`;
  Object.assign(view, { row: Math.min(view.row, view.rows.length - 1), room: room() });
  pin();
}

/** The coder's row stays at the top while the others scroll. */
function pin() {
  view.rows[0].top = byId("scroller").scrollTop;
  view.stale = true;
}

const rowAt = (y) => view.rows.find((row) => y < row.top + row.height);

/** The mark under a point and, near its edge, which `end` that is. */
export function markAt(x, y) {
  const row = rowAt(y);
  const lane = row && Math.floor((y - row.top - PAD) / LANE);
  const away = (mark) =>
    Math.max(xOf(mark.begin) - x, x - xOf(mark.end), 0) - (isSelected(row, mark) ? 4 : 0);
  const near = (row?.marks ?? []).filter((mark) => mark.lane === lane && away(mark) < 4);
  const [mark] = near.sort((a, b) => away(a) - away(b));
  if (!mark) return { row };
  const grip = clamp((xOf(mark.end) - xOf(mark.begin)) / 4, 0, 6);
  return {
    row,
    mark,
    end: x < xOf(mark.begin) + grip ? "begin" : x > xOf(mark.end) - grip ? "end" : null,
  };
}

export function isSelected(row, mark) {
  const span = state.selected;
  if (!row.own) return span?.mark === mark;
  return Boolean(
    span?.codes.some((each) =>
      ["begin", "end", "label", "side"].every((key) => each[key] === mark[key]),
    ),
  );
}

export function select(row, mark) {
  view.row = view.rows.indexOf(row);
  if (row.own)
    return update({ selected: isSelected(row, mark) ? state.selected : selection([code(mark)]) });
  const origin = {
    source: `${row.family}.${mark.label ?? ""}`,
    source_time: micro((mark.begin + mark.end) / 2),
  };
  const text = (value) => (value == null ? null : String(value));
  const words = { label: mark.label ?? "", side: text(mark.side), intensity: text(mark.intensity) };
  update({ selected: { ...code(mark, origin, words), codes: [], stave: row, mark } });
}

watch(["sheet"], readSheet);
watch(["sheet", "codes"], layOut);
watch(["selected", "members"], () => (view.stale = true));
watch(["time"], () => {
  const length = view.end - view.begin;
  if (!view.draft && (state.time < view.begin || state.time > view.end))
    frame(state.time - length / 5, length);
  view.stale = true;
});
byId("scroller").onscroll = pin;
new ResizeObserver(layOut).observe(byId("scroller"));
