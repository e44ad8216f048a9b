// Draws the score, its ruler, and the overview of the whole recording.

import { byId, clock, lastUpTo, paper } from "./basics.js";
import { written } from "./labels.js";
import { BAND, GUTTER, LANE, PAD, isSelected, view, xOf } from "./layout.js";
import { state } from "./state.js";

export const OVERVIEW = 20; // pixels at the top of the ruler
const [INK, MUTED, RULE, BLUE, GREEN, RED] = [
  "#1a1a1a",
  "#5f6368",
  "#e1e3e6",
  "#0072b2",
  "#007a59",
  "#d5261a",
];
const [ONSET, APEX, OFFSET, PLAIN, LIT] = ["#f5b04c", "#fbf0b4", "#8dbde4", "#d5e3ee", "#a23b9a"];
const STEPS = [0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 36000];

const pixels = (x) => x;
const inView = (span) => span.end >= view.begin && span.begin <= view.end;
const lit = () => state.members.filter((member) => member.recording === state.recording);

function fill(pen, colour, begin, end, top, height, x = xOf) {
  pen.fillStyle = colour;
  pen.fillRect(x(begin), top, Math.max(x(end) - x(begin), 1), height);
}

function write(pen, colour, text, x, y, room = Infinity) {
  let fitting = String(text).slice(0, Math.max(room / 3, 0));
  while (fitting && pen.measureText(fitting).width > room) fitting = fitting.slice(0, -1);
  pen.fillStyle = colour;
  if (fitting.length >= Math.min(String(text).length, 3)) pen.fillText(fitting, x, y);
}

function ticks() {
  const step = STEPS.find((each) => xOf(each) - xOf(0) > 70) ?? (view.end - view.begin) / 8;
  const first = Math.ceil(view.begin / step);
  const times = Array.from(
    { length: Math.floor(view.end / step) - first + 1 },
    (_, n) => (first + n) * step,
  );
  return { times, decimals: step < 0.1 ? 2 : step < 1 ? 1 : 0 };
}

function clip(pen, height) {
  pen.beginPath();
  pen.rect(GUTTER - 1, 0, view.room + 3, height);
  pen.clip();
}

function drawMark(pen, row, mark, selected) {
  const { begin, end } = selected && view.draft ? { ...mark, ...view.draft } : mark;
  const [top, height] = [row.top + PAD + mark.lane * LANE, LANE - 2];
  const [left, right] = [xOf(begin), xOf(end)];
  const phased = mark.onset_end != null || mark.offset_begin != null;
  if (right - left < 3 && !selected)
    return fill(pen, row.own ? GREEN : phased ? "#d99a3a" : "#8fa9bd", begin, end, top, height);
  fill(pen, row.own ? GREEN : phased ? APEX : PLAIN, begin, end, top, height);
  if (mark.onset_end != null) fill(pen, ONSET, mark.begin, mark.onset_end, top, height);
  if (mark.offset_begin != null) fill(pen, OFFSET, mark.offset_begin, mark.end, top, height);
  Object.assign(pen, {
    strokeStyle: selected ? INK : row.own ? "#fff" : "#0003",
    lineWidth: selected ? 2 : 1,
  });
  pen.strokeRect(left, top, right - left, height);
  if (selected)
    for (const x of [left, right]) fill(pen, INK, x - 2, x + 2, top - 2, height + 4, pixels);
  const start = Math.max(left, GUTTER) + 4;
  if (right - start < 14) return;
  const text =
    row.own || row.coder ? written(mark) : [mark.label, mark.why].filter(Boolean).join(": ");
  write(pen, row.own ? "#fff" : INK, text, start, top + LANE / 2, right - start - 1);
}

/** Where a pixel holds many frames, it shows their least and greatest value. */
function drawCurve(pen, { line, top, lanes }) {
  const { times, values, low, high } = line;
  const yOf = (value) =>
    top + PAD + lanes * LANE + (BAND - 4) * (1 - (value - low) / (high - low || 1)) + 2;
  const [first, last] = [
    Math.max(lastUpTo(times, view.begin), 0),
    Math.min(lastUpTo(times, view.end) + 2, times.length),
  ];
  const stride = Math.ceil((last - first) / view.room);
  pen.beginPath();
  pen.fillStyle = MUTED;
  let joined = false;
  for (let n = first - (first % stride); n < last; n += stride) {
    let [least, most] = [Infinity, -Infinity];
    for (let k = n; k < n + stride + (stride > 2); k++) {
      if (values[k] < least) least = values[k];
      if (values[k] > most) most = values[k];
    }
    if (least <= most && stride > 2)
      pen.fillRect(xOf(times[n]), yOf(most), 1.5, yOf(least) - yOf(most) + 1);
    else if (least <= most)
      pen[joined ? "lineTo" : "moveTo"](xOf(times[n]), yOf((least + most) / 2));
    joined = least <= most;
  }
  Object.assign(pen, { strokeStyle: INK, lineWidth: 1, lineJoin: "bevel" });
  pen.stroke();
}

function drawRow(pen, row, width, members) {
  const { top, height } = row;
  const middle = top + PAD + LANE / 2;
  fill(pen, row.own ? "#e9f5f0" : "#fff", 0, width, top, height, pixels);
  if (row === view.rows[view.row]) fill(pen, BLUE, 0, 3, top, height, pixels);
  fill(pen, RULE, 0, width, top + height - 1, 1, pixels);
  write(pen, row.own ? GREEN : INK, row.name, 10, middle, GUTTER - 14);
  if (row.band)
    write(
      pen,
      MUTED,
      row.line.name.slice(row.name.length + 1),
      10,
      top + height - BAND / 2,
      GUTTER - 14,
    );
  pen.save();
  clip(pen, top + height);
  for (const time of ticks().times) fill(pen, "#0000000f", time, time, top, height);
  if (members.length < view.room / 8)
    for (const { begin, end } of members) fill(pen, `${LIT}14`, begin, end, top, height);
  for (const [begin, end] of row.unknown.filter(([begin, end]) => inView({ begin, end }))) {
    fill(pen, "#d4d6d9", begin, end, top, height - 1);
    write(pen, MUTED, "face lost", xOf(begin) + 4, middle, xOf(end) - xOf(begin) - 6);
  }
  const span = { ...state.selected, ...view.draft };
  if (span.begin !== undefined) fill(pen, `${BLUE}2a`, span.begin, span.end, top, height);
  const marks = row.marks.filter(inView);
  for (const mark of marks) drawMark(pen, row, mark, false);
  for (const mark of marks) if (isSelected(row, mark)) drawMark(pen, row, mark, true);
  if (row.band) drawCurve(pen, row);
  for (const { tier, begin, end } of members.flatMap((member) => member.parts ?? [])) {
    if (tier === row.name) fill(pen, LIT, begin, end, top + height - 4, 3);
  }
  pen.restore();
}

function drawStaves() {
  const { pen, width, height } = paper(byId("staves"));
  const members = lit().filter(inView);
  const { scrollTop, clientHeight } = byId("scroller");
  const visible = ({ top, height }) => top + height > scrollTop && top < scrollTop + clientHeight;
  for (const row of view.rows.filter(visible).reverse()) drawRow(pen, row, width, members);
  clip(pen, height);
  fill(pen, RED, state.time, state.time, 0, height);
}

function drawRuler() {
  const { pen, height } = paper(byId("ruler"));
  const { sheet } = state;
  const whole = (time) =>
    GUTTER + ((time - sheet.begin) / (sheet.end - sheet.begin || 1)) * view.room;
  write(pen, MUTED, "whole recording", 10, OVERVIEW / 2 + 2, GUTTER - 12);
  clip(pen, height);
  fill(pen, "#f3f4f6", sheet.begin, sheet.end, 4, 14, whole);
  for (const [begin, end] of sheet.active) fill(pen, "#c4c8cd", begin, end, 4, 14, whole);
  for (const { begin, end } of lit()) fill(pen, LIT, begin, end, 4, 6, whole);
  for (const { begin, end } of view.rows[0].marks) fill(pen, GREEN, begin, end, 12, 6, whole);
  Object.assign(pen, { strokeStyle: BLUE, lineWidth: 2 });
  pen.strokeRect(whole(view.begin), 3, whole(view.end) - whole(view.begin), 16);
  const { times, decimals } = ticks();
  for (const time of times) {
    fill(pen, "#b4b8bd", time, time, height - 14, 14);
    write(pen, MUTED, clock(time, decimals), xOf(time) + 4, height - 9);
  }
  fill(pen, RED, state.time, state.time, 2, 18, whole);
  fill(pen, RED, state.time, state.time, OVERVIEW + 2, height);
}

export function tick() {
  if (!view.stale) return;
  view.stale = false;
  drawRuler();
  drawStaves();
}
