// The mouse in the score: scrubbing, panning, zooming, selecting and dragging boundaries.

import { byId, clamp } from "./basics.js";
import { create, reshape } from "./editing.js";
import { written } from "./labels.js";
import { GUTTER, layOut, markAt, pan, select, timeAt, view, zoom } from "./layout.js";
import { OVERVIEW } from "./painting.js";
import { footage, pause, playInTurn, seek } from "./player.js";
import { state, update } from "./state.js";

const [staves, ruler] = [byId("staves"), byId("ruler")];
const SLIP = 3; // pixels that a click may move
const snapped = (x) => clamp(footage().snap(timeAt(x)), state.sheet.begin, state.sheet.end);

/** Follows a press: `move` gets each x of a drag, and then either `drop` or `click` is called. */
function follow(press, { move, drop, click }) {
  const { target, offsetX: start } = press;
  let moved = false;
  const stop = new AbortController();
  const on = (type, react) => target.addEventListener(type, react, { signal: stop.signal });
  target.setPointerCapture(press.pointerId);
  on("pointermove", ({ offsetX }) => (moved ||= Math.abs(offsetX - start) > SLIP) && move(offsetX));
  on("lostpointercapture", async () => {
    stop.abort();
    await (moved ? drop?.() : click?.());
    Object.assign(view, { draft: null, stale: true });
  });
}

/** The video shows the first or last frame within the span, as its boundary is dragged. */
function draft(ends, shown) {
  view.draft = ends;
  pause();
  seek(shown === "end" ? footage().timeOf(footage().frameAt(ends.end - 1e-3)) : ends.begin);
}

staves.onpointerdown = (press) => {
  const { offsetX: x, offsetY: y } = press;
  const { row, mark, end } = markAt(x, y);
  if (!row || press.button) return;
  view.row = view.rows.indexOf(row);
  if (x < GUTTER - 4) {
    if (row.band) row.curve = (row.curve + 1) % row.curves.length;
    return layOut();
  }
  const [grabbed, anchor] = [timeAt(x), snapped(x)];
  const click = () => {
    if (mark) select(row, mark);
    else update({ selected: null });
    seek(footage().timeOf(footage().frameAt(grabbed)));
  };
  if (end) {
    select(row, mark);
    follow(press, {
      move: (to) => draft({ [end]: snapped(to) }, end),
      drop: () => reshape(view.draft),
      click,
    });
  } else if (row.own && !mark) {
    update({ selected: null });
    const move = (to) => {
      const time = snapped(to);
      draft(
        { begin: Math.min(anchor, time), end: Math.max(anchor, time) },
        time > anchor ? "end" : "begin",
      );
    };
    follow(press, { move, drop: () => create(view.draft.begin, view.draft.end), click });
  } else follow(press, { move: (to) => pan(grabbed - timeAt(to)), click });
};

staves.onpointermove = ({ offsetX, offsetY, buttons }) => {
  if (buttons) return;
  const { row, mark, end } = markAt(offsetX, offsetY);
  staves.style.cursor = end ? "ew-resize" : mark ? "pointer" : row?.own ? "crosshair" : "grab";
  staves.title = mark
    ? [written(mark), `${(mark.end - mark.begin).toFixed(2)} s`, mark.why]
        .filter(Boolean)
        .join("\n")
    : "";
};

staves.ondblclick = () => state.selected && playInTurn([state.selected]);

ruler.onpointerdown = (press) => {
  const { begin, end } = state.sheet;
  const inOverview = press.offsetY < OVERVIEW;
  const move = (x) => {
    const time = inOverview
      ? begin + ((x - GUTTER) / view.room) * (end - begin)
      : clamp(timeAt(x), view.begin, view.end);
    if (inOverview) pan(time - (view.begin + view.end) / 2);
    seek(footage().timeOf(footage().frameAt(time)));
  };
  move(press.offsetX);
  follow(press, { move });
};

staves.onwheel = ruler.onwheel = (event) => {
  const across = event.deltaX || (event.shiftKey ? event.deltaY : 0);
  if (event.ctrlKey || event.metaKey)
    zoom(Math.exp(clamp(event.deltaY, -40, 40) / 120), timeAt(event.offsetX));
  else if (Math.abs(across) >= Math.abs(event.deltaY)) pan(timeAt(across) - timeAt(0));
  else return;
  event.preventDefault();
};
