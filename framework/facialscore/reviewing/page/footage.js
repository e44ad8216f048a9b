// A recording's video, frame times and landmarks, fetched as they are needed.

import { ask, clamp, lastUpTo } from "./basics.js";

const CHUNK = 10; // seconds of landmarks fetched at once
const [MOST_CHUNKS, MOST_RECORDINGS] = [60, 24];
const SLACK = 1e-5; // times are rounded to microseconds
const PATIENCE = 300; // milliseconds between asking after a video, and for a chunk to stay wanted
const kept = new Map();
let fetching = Promise.resolve(); // one chunk at a time, which leaves connections free for edits

function remember(map, key, make, most) {
  const value = map.has(key) ? map.get(key) : make();
  map.delete(key);
  map.set(key, value);
  if (map.size > most) map.delete(map.keys().next().value);
  return value;
}

export const footageOf = (recording) =>
  remember(kept, recording, () => new Footage(recording), MOST_RECORDINGS);
export const forgetFootage = (recording) => kept.delete(recording);

class Footage {
  video = { state: "opening" };
  fps = 25; // for as long as the frames' times are not known
  url = null;
  #clock = null;
  #chunks = new Map();

  constructor(recording) {
    this.recording = recording;
    ask("clock", { recording }).then(
      ({ times }) => (this.#clock = times),
      () => {},
    );
    this.#open(false);
  }

  async #open(convert) {
    const failed = (error) => ({ state: "none", why: error.message });
    this.video = await ask("video", { recording: this.recording, convert }).catch(failed);
    const { state, converted } = this.video;
    if (state === "ready") this.url = `video/${this.recording}?converted=${converted}`;
    else if (state !== "none" && kept.get(this.recording) === this)
      setTimeout(() => this.#open(convert), PATIENCE);
  }

  /** The browser could not play what it was given. */
  failed(url) {
    if (url !== this.url) return;
    this.url = null;
    if (this.video.converted)
      this.video = { ...this.video, why: "This browser cannot play the video." };
    else this.#open(true);
  }

  frameAt(time) {
    const times = this.video.times ?? this.#clock;
    return times
      ? Math.max(lastUpTo(times, time + SLACK), 0)
      : Math.floor((time + SLACK) * this.fps);
  }

  /** When a frame begins. The one after the last begins when that ends. */
  timeOf(frame) {
    const times = this.video.times ?? this.#clock;
    if (!times) return frame / this.fps;
    return times[clamp(frame, 0, times.length)] ?? 2 * times.at(-1) - times.at(-2);
  }

  /** The nearest boundary between frames. */
  snap(time) {
    const [before, after] = [0, 1].map((step) => this.timeOf(this.frameAt(time) + step));
    return time - before <= after - time ? before : after;
  }

  /** The landmarks and their outlines. Undefined while they are fetched, and null if there are none. */
  faceAt(time) {
    const number = Math.floor(time / CHUNK);
    const chunk = this.#chunk(number).value;
    if (!chunk) return chunk;
    if (time % CHUNK > CHUNK - 2) this.#chunk(number + 1);
    const points = chunk.points[Math.max(lastUpTo(chunk.times, time + SLACK), 0)] ?? [];
    return { points, outlines: chunk.outlines };
  }

  #chunk(number) {
    const make = () => {
      const chunk = {};
      fetching = fetching.then(() => this.#fetch(number, chunk));
      return chunk;
    };
    return Object.assign(remember(this.#chunks, number, make, MOST_CHUNKS), { wanted: Date.now() });
  }

  async #fetch(number, chunk) {
    if (Date.now() - chunk.wanted > PATIENCE) return this.#chunks.delete(number);
    const span = { begin: number * CHUNK, end: (number + 1) * CHUNK };
    chunk.value = await ask("points", { recording: this.recording, ...span }).catch(() => null);
  }
}
