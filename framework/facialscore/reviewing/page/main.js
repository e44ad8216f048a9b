// Starts the page: who is coding, the first recording, and the loops that draw and keep watch.

import "./actions.js";
import "./pointer.js";
import { ask, byId, element, say } from "./basics.js";
import { inTurn, openRecording, refresh, signIn } from "./coding.js";
import { layOut } from "./layout.js";
import * as painting from "./painting.js";
import * as player from "./player.js";
import * as sidebar from "./sidebar.js";
import { state, update, watch } from "./state.js";
import * as wall from "./wall.js";

const WATCH_EVERY = 2000; // milliseconds

function draw(now) {
  requestAnimationFrame(draw);
  if (state.sheet) for (const part of [player, wall, painting]) part.tick(now);
}

async function keepWatch() {
  if (state.sheet && !document.hidden) await inTurn(() => refresh());
  setTimeout(keepWatch, WATCH_EVERY);
}

async function begin(coder) {
  try {
    await signIn(coder);
  } catch (error) {
    byId("refusal").textContent = error.message;
    return byId("signing").showModal();
  }
  sessionStorage.coder = byId("coder").textContent = coder;
  byId("signing").close();
  document.activeElement.blur();
  if (state.sheet) inTurn(() => refresh(true));
  else
    openRecording(
      Math.min(Number(sessionStorage.recording ?? 0), state.setup.recordings.length - 1),
    );
}

byId("signing").onsubmit = (event) => {
  event.preventDefault();
  inTurn(() => begin(byId("name").value.trim()));
};
byId("coder").onclick = () => byId("signing").showModal();
byId("signing").onclose = () => state.coder || byId("signing").showModal();
byId("ask").onsubmit = (event) => {
  event.preventDefault();
  const query = byId("query").value.trim();
  say();
  if (query) wall.open({ query, title: "Matches" });
};
byId("recording").onchange = ({ target }) => openRecording(target.selectedIndex);
byId("scope").onchange = () => {
  update({ group: null, members: [] });
  sidebar.load();
};
byId("curves").onchange = byId("others").onchange = layOut;

watch(["sheet"], () => {
  sessionStorage.recording = byId("recording").selectedIndex = state.recording;
  document.title = `${state.sheet.name} · facialscore`;
});

inTurn(async () => {
  update({ setup: await ask("start") });
  const { recordings, coder } = state.setup;
  byId("recording").append(...recordings.map((name) => element("option", {}, name)));
  byId("scope").hidden = recordings.length < 2;
  const name = sessionStorage.coder ?? coder;
  if (name) await begin(name);
  else byId("signing").showModal();
});
requestAnimationFrame(draw);
keepWatch();
