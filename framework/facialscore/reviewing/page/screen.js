// A canvas that shows one moment of a recording: its video, its landmarks, or both.

import { element, paper } from "./basics.js";

const MARGIN = 1.4; // a close-up's size, in faces
const known = (point) => point && point[0] !== null;

export class Screen {
  time = 0;
  playing = false;
  #url = null;
  #box = null; // the close-up: x and y of its centre, and its size
  #ticked = 0;
  #drawn = []; // what the picture was made from
  #frames = 0;
  #behind = false; // the video has yet to be sent to `time`

  constructor(canvas, muted) {
    this.canvas = canvas;
    this.video = element("video", { muted, playsInline: true, preload: "auto" });
    this.video.onerror = () => this.footage?.failed(this.#url);
    this.video.onloadeddata = () => this.video.videoWidth || this.video.onerror(); // it plays only the sound
    const count = (_, { mediaTime }) => {
      this.#frames++;
      if (!this.playing) this.#verify(mediaTime);
      this.video.requestVideoFrameCallback(count);
    };
    this.video.onseeked = () => this.#frames++;
    this.video.requestVideoFrameCallback(count);
  }

  show(footage, time) {
    this.footage = footage;
    this.#box = null;
    this.seek(time);
  }

  seek(time) {
    this.time = time;
    this.#behind = true;
  }

  /** Whether the picture is that of `time`. */
  get settled() {
    return !this.#url || (!this.#behind && !this.video.seeking && this.video.readyState >= 2);
  }

  /** Called once for each frame of the display. Returns whether it drew. */
  tick(now, { speed, landmarks, closeUp }) {
    const elapsed = Math.min(now - this.#ticked, 250) / 1000;
    this.#ticked = now;
    this.#load(this.footage?.url ?? null);
    if (!this.footage) return false;
    if (this.#url) this.#steer(speed);
    if (this.playing && this.settled) {
      const follows = this.#url && !this.video.ended;
      const { scale, offset } = this.footage.video;
      this.time = follows ? this.video.currentTime * scale + offset : this.time + elapsed * speed;
    }
    return this.settled && this.#draw(landmarks || !this.#url, closeUp || !this.#url);
  }

  /** A browser that comes to rest on another frame than the one meant is given a converted video. */
  #verify(mediaTime) {
    const { footage, time } = this;
    const frames = this.#frames;
    if (!this.#url || !this.settled || footage.video.converted) return;
    const shown = footage.snap(mediaTime * footage.video.scale + footage.video.offset);
    if (footage.frameAt(shown) === footage.frameAt(time)) return;
    setTimeout(
      () =>
        frames === this.#frames && time === this.time && !this.playing && footage.failed(this.#url),
      1000,
    );
  }

  #load(url) {
    if (url === this.#url) return;
    this.#url = url;
    this.#behind = true;
    if (url) this.video.src = url;
    else this.video.removeAttribute("src");
    this.video.load();
  }

  /** Seeking to the middle of a frame leaves no doubt which frame is meant. */
  #steer(speed) {
    const { video, footage } = this;
    if (!this.playing && !video.paused) {
      video.pause();
      this.#behind = true;
    }
    if (this.#behind && video.readyState && !video.seeking) {
      const frame = footage.frameAt(this.time);
      const middle = (footage.timeOf(frame) + footage.timeOf(frame + 1)) / 2;
      video.currentTime = (middle - footage.video.offset) / footage.video.scale;
      this.#behind = false;
    }
    if (video.playbackRate !== speed) video.playbackRate = speed;
    if (this.playing && video.paused && this.settled && !video.ended) video.play().catch(() => {});
  }

  #draw(landmarks, closeUp) {
    const { footage, canvas } = this;
    const frame = footage.frameAt(this.time);
    const face =
      landmarks || closeUp ? footage.faceAt(this.#url ? footage.timeOf(frame) : this.time) : null;
    const sizes = [canvas.clientWidth, canvas.clientHeight];
    const inputs = [this.#url, frame, this.#frames, face?.points, landmarks, closeUp, ...sizes];
    if (inputs.every((each, n) => each === this.#drawn[n])) return false;
    this.#drawn = inputs;

    const { pen, width, height } = paper(canvas);
    const [across, down] = footage.video.size ?? [1, 1];
    if (closeUp && face) this.#follow(face.points.filter(known));
    const box = closeUp && this.#box;
    const scale = box
      ? Math.min(width, height) / box.size
      : Math.min(width / across, height / down);
    pen.save();
    pen.translate(width / 2, height / 2);
    pen.scale(scale, scale);
    pen.translate(...(box ? [-box.x, -box.y] : [-across / 2, -down / 2]));
    if (this.#url) pen.drawImage(this.video, 0, 0, across, down);
    for (const line of (landmarks && face?.outlines) || []) {
      line
        .map((n) => face.points[n])
        .filter(known)
        .forEach((point, n) => (n ? pen.lineTo : pen.moveTo).apply(pen, point));
    }
    pen.restore();
    Object.assign(pen, {
      strokeStyle: this.#url ? "#5ff2c2" : "#e8eaed",
      lineWidth: 1.3,
      lineJoin: "round",
    });
    pen.stroke();
    return true;
  }

  /** The close-up stays still for as long as the face fits it, so that the head is seen to move. */
  #follow(points) {
    if (!points.length) return;
    const [[left, right], [top, bottom]] = [0, 1].map((axis) =>
      [Math.min, Math.max].map((extreme) => extreme(...points.map((point) => point[axis]))),
    );
    const size = Math.max(right - left, bottom - top) || 1;
    const [x, y] = [(left + right) / 2, (top + bottom) / 2 - size / 12];
    const box = this.#box;
    const fits =
      box &&
      size > box.size / 3 &&
      Math.max(Math.abs(x - box.x), Math.abs(y - box.y)) < box.size * 0.6 - size / 2;
    if (!fits) this.#box = { x, y, size: size * MARGIN };
  }
}
