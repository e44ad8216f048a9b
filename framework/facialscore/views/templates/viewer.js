// Draws a score's staves on a canvas, for any stretch of time.
"use strict";

const LOOK = JSON.parse(document.getElementById("look").textContent);
const [INK, MUTED, RULE] = ["#1a1a1a", "#5f6368", "#c9ccd0"];
const [LANE, BAND, MODE_ROW, RIGHT] = [19, 58, 4, 48]; // pixels
const NO_VALUE = 65535;
const FONT = "12px Arial, 'Liberation Sans', sans-serif";

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const brief = (value) => String(Number(value.toPrecision(3)));

function unpack(base64, Type) {
  const text = atob(base64);
  return new Type(new Uint8Array(text.length).map((_, n) => text.charCodeAt(n)).buffer);
}

function rowsOf(columns) {
  const names = Object.keys(columns);
  return (columns.begin ?? []).map((_, n) => Object.fromEntries(names.map((k) => [k, columns[k][n]])));
}

// The index of the first of the sorted values that is not below this one.
function bisect(sorted, value) {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

// Gives each stave its strips, and each of their rows a top and a height.
function layOut(data) {
  const clocks = data.clocks.map((each) => unpack(each, Float64Array));
  let y = 0;
  const staves = data.staves.map((given) => {
    const stave = { ...given, top: y, strips: [] };
    const add = (kind, rows, height, place) => {
      for (const row of rows) [row.top, row.height] = place(row);
      stave.strips.push({ kind, rows, top: y, height });
      y += height + 2;
    };
    const addLanes = (kind, rows) => {
      const count = rows.reduce((most, row) => Math.max(most, row.lane + 1), 0);
      if (count) add(kind, rows, count * LANE, (row) => [y + row.lane * LANE, LANE]);
    };
    const value = (n) => (n === NO_VALUE ? NaN : given.low + ((given.high - given.low) * n) / (NO_VALUE - 1));
    stave.lines = given.lines.map(({ title, clock, values }) => (
      { title, times: clocks[clock], values: new Float64Array(unpack(values, Uint16Array)).map(value) }));
    y += 3;
    addLanes("event", rowsOf(given.events));
    if (!given.tracked) addLanes("annotation", rowsOf(given.intervals));
    if (given.tracked || given.lines.length) {
      const height = given.lines.length ? BAND : LANE;
      add("band", given.tracked ? rowsOf(given.intervals) : [], height, () => [y, height]);
    }
    if (given.modes) {
      const row = clamp(MODE_ROW, 10 / given.modes, 64 / given.modes);
      add("mode", rowsOf(given.runs), row * given.modes, (run) => [y + row * (given.modes - 1 - run.mode), row]);
    }
    y = Math.max(y + (given.tracked ? 4 : 0), stave.top + LANE + 5);
    return stave;
  });
  return { staves, height: y };
}

class Viewer {
  constructor(canvas, axis, data) {
    Object.assign(this, { canvas, axis, whole: data.window }, layOut(data));
    [this.begin, this.end] = this.whole;
    const tile = Object.assign(document.createElement("canvas"), { width: 6, height: 6 }).getContext("2d");
    tile.fillStyle = LOOK.phases.unknown;
    tile.fillRect(0, 0, 6, 6);
    tile.strokeStyle = MUTED;
    tile.stroke(new Path2D("M0 6L6 0"));
    this.fills = { ...LOOK.phases, unknown: tile.createPattern(tile.canvas, "repeat") };
  }

  x = (time) => this.left + ((time - this.begin) / (this.end - this.begin)) * (this.right - this.left);
  time = (x) => this.begin + ((x - this.left) / (this.right - this.left)) * (this.end - this.begin);
  within = (time) => clamp(this.x(time), this.left, this.right);

  show(begin, end) {
    const [first, last] = this.whole;
    const length = Math.min(Math.max(end - begin, 0.02), last - first);
    this.begin = clamp(begin, first, last - length);
    this.end = this.begin + length;
    this.left = Math.min(150, 0.3 * this.canvas.clientWidth);
    this.right = this.canvas.clientWidth - RIGHT;
    this.drawAxis();
    this.start(this.canvas, this.height);
    for (const stave of this.staves) {
      this.box(0, stave.top, this.right, 1, "#e3e5e8");
      this.text(stave.name, 0, stave.top + 13, { room: this.left - 10, bold: true });
      for (const strip of stave.strips) {
        const rows = strip.rows.filter((row) => row.end >= this.begin && row.begin <= this.end);
        this[strip.kind](rows, strip, stave);
      }
    }
  }

  start(canvas, height) {
    const scale = Math.min(devicePixelRatio, 16000 / height); // browsers limit a canvas's size
    canvas.style.height = `${height}px`;
    [canvas.width, canvas.height] = [canvas.clientWidth * scale, height * scale];
    this.pen = canvas.getContext("2d");
    this.pen.scale(scale, scale);
    this.pen.textBaseline = "middle";
  }

  box(x, y, width, height, fill) {
    this.pen.fillStyle = fill;
    this.pen.fillRect(x, y, width, height);
  }

  span(row, fill, inset = 0) {
    const x = this.within(row.begin);
    this.box(x, row.top + inset, Math.max(this.within(row.end) - x, 0.3), row.height - 2 * inset, fill);
  }

  shape(outline, fill, stroke) {
    const path = new Path2D(outline);
    Object.assign(this.pen, { fillStyle: fill, strokeStyle: stroke, lineWidth: 1 });
    this.pen.fill(path);
    this.pen.stroke(path);
  }

  text(text, x, y, { room = Infinity, align = "left", colour = INK, bold = false } = {}) {
    if (room < 16) return;
    Object.assign(this.pen, { font: (bold ? "bold " : "") + FONT, textAlign: align, fillStyle: colour });
    const letters = [...text.slice(0, 300)];
    while (letters.length && this.pen.measureText(text).width > room) {
      letters.pop();
      text = letters.length > 1 ? `${letters.join("")}…` : "";
    }
    this.pen.fillText(text, x, y);
  }

  drawAxis() {
    this.start(this.axis, 24);
    const least = ((this.end - this.begin) * 70) / (this.right - this.left);
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * [1, 2, 5, 10].find((each) => each * power >= least);
    this.text("time (s)", 0, 10, { colour: MUTED });
    this.box(this.left, 23, this.right - this.left, 1, INK);
    for (let n = Math.ceil(this.begin / step); n * step <= this.end; n++) {
      this.box(this.x(n * step), 19, 1, 4, INK);
      this.text(String(Number((n * step).toFixed(6))), this.x(n * step), 10, { align: "center" });
    }
  }

  event(rows) {
    for (const row of rows) {
      const times = [row.begin, row.onset_end ?? row.begin, row.offset_begin ?? row.end, row.end];
      const [a, b, c, d] = times.map(this.within);
      const y = row.top + LANE - 0.5;
      if (d - a < 2) this.box(a, y - 4, 1, 5, "#3c4043");
      else this.shape(`M${a} ${y}L${b} ${y - 4}H${Math.max(b, c)}L${d} ${y}Z`, "#3c4043", "#3c4043");
    }
    this.label(rows, 7, LANE - 2.5, 0);
  }

  annotation(rows) {
    for (const row of rows) {
      const [a, b, y] = [this.within(row.begin), this.within(row.end), row.top + 1.5];
      if (row.begin === row.end) this.shape(`M${a} ${y}l3 8l-3 8l-3 -8Z`, INK, INK);
      else if (b - a < 2) this.box(a, y, 1, 16, "#8a9096");
      else this.shape(`M${a} ${y}H${b}v16H${a}Z`, this.fills[row.phase] ?? LOOK.annotation, "#8a9096");
    }
    this.label(rows, 10, 9.5, 4);
  }

  // A caption may run on to the next mark in its lane. Ends that were not measured are marked.
  label(rows, textAt, endsAt, indent) {
    const next = {};
    for (const row of [...rows].reverse()) {
      const [x, edge, y] = [this.within(row.begin), this.within(row.end), row.top + endsAt];
      const limit = next[row.lane] ?? this.right;
      const beside = indent && edge - x < Math.min(limit - edge, 7 * row.caption.length + 8);
      const [start, stop] = beside ? [edge + indent, limit] : [x + indent, indent ? edge : limit];
      if (rows.length < this.right) this.text(row.caption, start, row.top + textAt, { room: stop - start - 3 });
      next[row.lane] = x;
      for (const [end, way] of [["begin", -1], ["end", 1]]) {
        const [at, status] = [this.x(row[end]), row[`${end}_status`]];
        if (edge - x < 4 || Math.abs(at - this.within(row[end])) > 0.01) continue;
        if (status === "cut") this.shape(`M${at} ${y - 4}l${6 * way} 4l${-6 * way} 4Z`, "white", INK);
        if (status === "interpolated") this.shape(`M${at} ${y - 3}a3 3 0 1 0 .01 0`, "white", INK);
      }
    }
  }

  band(rows, { top, height }, { lines, low, high, neutral }) {
    for (const row of rows) if (row.phase !== "rest") this.span(row, this.fills[row.phase] ?? LOOK.annotation);
    this.shape(`M${this.left} ${top}H${this.right}v${height}H${this.left}Z`, "transparent", RULE);
    if (!lines.length) return;
    const y = (value) => top + (height * (high - value)) / (high - low);
    if (neutral !== null) this.box(this.left, y(neutral), this.right - this.left, 0.7, MUTED);
    this.text(brief(high), this.right + 4, top + 6, { colour: MUTED });
    this.text(brief(low), this.right + 4, top + height - 5, { colour: MUTED });
    const frames = bisect(lines[0].times, this.end) - bisect(lines[0].times, this.begin);
    const crowded = frames > 8 * (this.right - this.left); // then the main curve alone
    lines.slice(0, crowded ? 1 : undefined).forEach((line, n) => {
      const keyAt = top + height - 12 * (lines.length - n) + 7;
      const path = new Path2D(line.title ? `M${this.left - 24} ${keyAt}h18` : "");
      this.text(line.title, this.left - 28, keyAt, { align: "right", colour: MUTED, room: this.left - 28 });
      this.trace(path, line, y);
      this.pen.save();
      this.pen.setLineDash(LOOK.dashes[n].map((each) => 2 * each));
      Object.assign(this.pen, { strokeStyle: LOOK.curves[n], lineWidth: crowded ? 0.4 : 1, lineJoin: "round" });
      this.pen.stroke(path);
      this.pen.restore();
    });
  }

  // Where frames outnumber pixels, each pixel gets its frames' range.
  trace(path, { times, values }, y) {
    const [first, last] = [bisect(times, this.begin), bisect(times, this.end)];
    const stride = Math.max(1, Math.floor((last - first) / (this.right - this.left)));
    let joined = false;
    for (let n = first; n < last; n += stride) {
      let [low, high] = [Infinity, -Infinity];
      for (let k = n; k < n + stride && k < last; k++) {
        if (values[k] < low) low = values[k];
        if (values[k] > high) high = values[k];
      }
      if (low <= high) path[joined ? "lineTo" : "moveTo"](this.x(times[n]), y(low));
      if (low < high) path.lineTo(this.x(times[n]), y(high));
      joined = low <= high;
    }
  }

  mode(rows, { top, height }) {
    this.box(this.left, top, this.right - this.left, height, "#f3f4f6");
    this.text("mode", this.left - 6, top + Math.max(height / 2, 5), { align: "right", colour: MUTED });
    for (const row of rows) this.span(row, "#44546a");
  }

  // The lines of the tooltip at a point of the canvas.
  describe(x, y) {
    const stave = this.staves.findLast((each) => each.top <= y);
    const strip = stave?.strips.find((each) => each.top <= y && y < each.top + each.height);
    if (!strip || x < this.left - 4 || x > this.right + 4) return x < this.left && stave ? [stave.name] : [];
    const distance = (row) => Math.max(this.x(row.begin) - x, x - this.x(row.end));
    const level = (row) => strip.kind === "mode" || (row.top <= y && y < row.top + row.height);
    const near = strip.rows.filter((row) => level(row) && distance(row) < 4);
    const [row] = near.sort((a, b) => distance(a) - distance(b));
    const lines = row ? describeRow(stave.name, row) : [];
    for (const { title, times, values } of strip.kind === "band" ? stave.lines : []) {
      const after = Math.min(bisect(times, this.time(x)), times.length - 1);
      const n = after > 0 && this.time(x) < (times[after - 1] + times[after]) / 2 ? after - 1 : after;
      if (Number.isFinite(values[n])) lines.push(`${title || "value"} at ${times[n]} s: ${brief(values[n])}`);
    }
    return lines;
  }
}

function describeRow(tier, row) {
  const what = [row.label, row.phase, row.side, row.direction, "mode" in row && `mode ${row.mode}`];
  const end = (name) => `${row[name]} s${(row[`${name}_status`] ?? "measured") === "measured" ? "" : ` (${row[`${name}_status`]})`}`;
  const span = `${end("begin")} to ${end("end")}, lasting ${Number((row.end - row.begin).toFixed(6))} s`;
  const more = { onset_end: " s", peak: " s", offset_begin: " s", amplitude: "", cycles: "" };
  const known = Object.keys(more).filter((name) => (row[name] ?? null) !== null);
  return [
    `${tier}: ${what.filter(Boolean).join(", ")}`,
    row.begin === row.end ? `at ${row.begin} s` : span,
    ...known.map((name) => `${name.replace("_", " ")} ${row[name]}${more[name]}`),
  ];
}
