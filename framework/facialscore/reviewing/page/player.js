// The large screen and the playhead. It plays on, or plays a list of spans one after another.

import { byId, clamp, clock } from "./basics.js";
import { openRecording } from "./coding.js";
import { footageOf } from "./footage.js";
import { Screen } from "./screen.js";
import { current, state, update, watch } from "./state.js";

export const LEAD = 0.25; // seconds shown before and after an occurrence
const screen = new Screen(byId("screen"), false);
let queue = []; // the first is being played

export const footage = () => screen.footage;
export const look = () => ({
  speed: Number(byId("speed").value),
  landmarks: byId("landmarks").checked,
});

function moveTo(time) {
  screen.seek(clamp(time, state.sheet.begin, state.sheet.end));
  update({ time: screen.time });
}

export function seek(time) {
  queue = [];
  moveTo(time);
}

export function pause() {
  screen.playing = false;
  queue = [];
}

export function step(frames) {
  pause();
  const last = footage().frameAt(state.sheet.end - 1e-3);
  moveTo(footage().timeOf(Math.min(footage().frameAt(state.time) + frames, last)));
}

export function toggle() {
  if (screen.playing) return step(0);
  if (footage().frameAt(state.time) >= footage().frameAt(state.sheet.end - 1e-3))
    moveTo(state.sheet.begin);
  screen.playing = true;
}

export async function playInTurn(spans) {
  screen.playing = false;
  const [span] = (queue = spans);
  if (!span) return;
  await openRecording(span.recording ?? state.recording);
  if (queue !== spans) return;
  update({ selected: current(span) });
  moveTo(span.begin - LEAD);
  screen.playing = true;
}

function advance() {
  const { time } = screen;
  if (queue.length) {
    if (time >= Math.min(queue[0].end + LEAD, state.sheet.end)) playInTurn(queue.slice(1));
  } else if (time >= state.sheet.end) return step(0);
  else if (byId("skip").checked) {
    const next = state.sheet.active.find(([, end]) => end + LEAD > time);
    if (!next) return step(0);
    if (next[0] > time + 2 * LEAD) moveTo(next[0] - LEAD);
  }
  update({ time: Math.min(screen.time, state.sheet.end) });
}

function notice() {
  const { url, video } = footage();
  if (video.state === "converting")
    return `Converting the video: ${Math.round(100 * video.share)}%`;
  if (url || video.state === "opening") return "";
  const face = footage().faceAt(state.time);
  if (face === undefined) return "Reading the landmarks…";
  return video.why || (face ? "Landmarks only" : "The score's video and landmarks were not found.");
}

export function tick(now) {
  screen.tick(now, { ...look(), closeUp: byId("close-up").checked });
  if (screen.playing) advance();
  const texts = {
    play: screen.playing ? "Pause" : "Play",
    time: clock(state.time),
    frame: `frame ${footage().frameAt(state.time)}`,
    notice: notice(),
  };
  for (const [id, text] of Object.entries(texts))
    if (byId(id).textContent !== text) byId(id).textContent = text;
  const busy = String(footage().video.state === "opening" || !screen.settled);
  if (byId("screen").ariaBusy !== busy) byId("screen").ariaBusy = busy;
}

watch(["sheet"], () => {
  screen.show(Object.assign(footageOf(state.recording), { fps: state.sheet.fps }), state.time);
});
