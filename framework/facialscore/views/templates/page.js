// The page around the viewer: zoom, pan, tooltips, tables, and a quality sheet's recordings.

const byId = (id) => document.getElementById(id);
const [staves, tip] = [byId("staves"), byId("tip")];
let viewer, grabbed;

function show(begin, end) {
  if (!viewer || !staves.clientWidth || !(begin <= end)) return;
  viewer.show(begin, end);
  byId("from").value = Number(viewer.begin.toFixed(3));
  byId("to").value = Number(viewer.end.toFixed(3));
}

// Stretches the time shown about a moment, then shifts it by a share of its length.
function move(factor, shift = 0, about = (viewer.begin + viewer.end) / 2) {
  const [begin, end] = [viewer.begin, viewer.end].map((time) => about + (time - about) * factor);
  show(begin + shift * (end - begin), end + shift * (end - begin));
}

function openScore() {
  const data = JSON.parse(byId("recording").querySelector(".score").textContent);
  viewer = new Viewer(staves, byId("axis"), data);
  show(...data.window);
  listEvents(data.staves);
}

// A browser takes seconds to lay out a long table, so that waits until it is asked for.
function listEvents(staves) {
  const events = staves.flatMap(({ name, tracked, events, intervals }) =>
    rowsOf(tracked || events.begin ? events : intervals).map((row) => ({ ...row, tier: name })));
  events.sort((a, b) => a.begin - b.begin);
  const [details, body] = [byId("events").closest("details"), byId("events").tBodies[0]];
  details.querySelector("small").textContent = events.length.toLocaleString("en");
  details.open = events.length > 0 && events.length <= 1000;
  details.ontoggle = () => {
    if (details.open && !body.rows.length) for (const event of events) body.append(eventRow(event));
  };
  details.ontoggle();
}

function eventRow(event) {
  const row = Object.assign(document.createElement("tr"), { tabIndex: 0 });
  row.dataset.span = [event.begin, event.end];
  const add = (...parts) => row.insertCell().append(...parts);
  const addEnd = (end) => {
    const status = event[`${end}_status`];
    const note = Object.assign(document.createElement("em"), { textContent: status });
    add(event[end].toFixed(3), ...(status === "measured" ? [] : [" ", note]));
  };
  add(event.tier);
  add(event.label || event.caption);
  add([event.side, event.direction].filter(Boolean).join(", "));
  addEnd("begin");
  add(event.peak?.toFixed(3) ?? "");
  addEnd("end");
  add((event.end - event.begin).toFixed(3));
  add(event.amplitude ?? "");
  return row;
}

staves.onpointerdown = (event) => {
  grabbed = viewer.time(event.offsetX);
  staves.setPointerCapture(event.pointerId);
};
staves.onlostpointercapture = () => (grabbed = undefined);
staves.onpointerleave = () => (tip.hidden = true);
staves.onpointermove = (event) => {
  if (grabbed !== undefined) move(1, (grabbed - viewer.time(event.offsetX)) / (viewer.end - viewer.begin));
  tip.textContent = grabbed === undefined ? viewer.describe(event.offsetX, event.offsetY).join("\n") : "";
  tip.hidden = !tip.textContent;
  tip.style.left = "0";
  tip.style.left = `${Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20)}px`;
  tip.style.top = `${Math.min(event.clientY + 16, innerHeight - tip.offsetHeight - 4)}px`;
};
staves.ondblclick = (event) => move(event.shiftKey ? 3 : 1 / 3, 0, viewer.time(event.offsetX));
staves.onwheel = (event) => {
  const zooms = event.ctrlKey || event.metaKey;
  if (zooms) move(Math.exp(clamp(event.deltaY, -40, 40) / 100), 0, viewer.time(event.offsetX));
  else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) move(1, event.deltaX / staves.clientWidth);
  else return;
  event.preventDefault();
};
staves.onkeydown = (event) => {
  const moves = { "+": [0.5], "=": [0.5], "-": [2], ArrowLeft: [1, -0.2], ArrowRight: [1, 0.2] };
  if (moves[event.key] && !event.ctrlKey && !event.metaKey && !event.altKey) move(...moves[event.key]);
};
byId("from").onchange = byId("to").onchange = (event) => {
  const [begin, end] = ["from", "to"].map((id) => byId(id).valueAsNumber);
  const length = viewer.end - viewer.begin;
  if (begin < end) show(Math.max(begin, viewer.whole[0]), Math.min(end, viewer.whole[1]));
  else if (event.target.id === "from") show(begin, begin + length);
  else show(end - length, end);
};
onresize = () => show(viewer?.begin, viewer?.end);

function sortBy(header) {
  const way = header.ariaSort === "ascending" ? -1 : 1;
  for (const each of header.parentNode.cells) each.ariaSort = null;
  header.ariaSort = way > 0 ? "ascending" : "descending";
  const body = header.closest("table").tBodies[0];
  const numeric = getComputedStyle(header).textAlign === "right";
  const words = new Intl.Collator(undefined, { numeric: true });
  const rows = [...body.rows].map((row) => {
    const cell = row.cells[header.cellIndex];
    const text = cell.dataset.value ?? cell.textContent;
    return { row, text, number: parseFloat(text.replaceAll(",", "")) };
  });
  const byNumber = (a, b) => isNaN(a.number) - isNaN(b.number) || way * (a.number - b.number);
  rows.sort(numeric ? byNumber : (a, b) => way * words.compare(a.text, b.text));
  body.replaceChildren();
  for (const { row } of rows) body.append(row);
}

document.onclick = ({ target }) => {
  if (target.dataset.move) move(...target.dataset.move.split(",").map(Number));
  if (target.closest("th")) sortBy(target.closest("th"));
  const span = target.closest("[data-span]")?.dataset.span;
  if (span) {
    const [begin, end] = span.split(",").map(Number);
    const margin = Math.max((end - begin) / 2, 0.5);
    show(begin - margin, end + margin);
    scrollTo(0, 0);
  }
};
document.onkeydown = ({ key, target }) => {
  if (key === "Enter" && target.dataset.span) target.click();
};
document.oninput = ({ target }) => {
  if (!target.dataset.filter) return;
  const words = target.value.toLowerCase().split(/\s+/);
  for (const row of byId(target.dataset.filter).tBodies[0].rows) {
    const names = [...row.cells].slice(0, row.dataset.span ? 3 : 1);
    const text = names.map((cell) => cell.textContent.toLowerCase()).join(" ");
    row.hidden = !words.every((word) => text.includes(word));
  }
};

// On a quality sheet, the address's fragment names the recording that is open.
function followAddress() {
  const packed = [...document.querySelectorAll("template")].find((each) => each.dataset.hash === location.hash);
  byId("sheet").hidden = Boolean(packed);
  byId("recording").hidden = !packed;
  tip.hidden = true;
  if (!packed) return;
  byId("name").textContent = packed.dataset.name;
  byId("details").replaceChildren(packed.content.cloneNode(true));
  const hashes = [...document.querySelectorAll("#recordings tr:not([hidden]) a")].map((link) => link.hash);
  for (const [id, step] of [["previous", -1], ["next", 1]]) {
    const hash = hashes[hashes.indexOf(location.hash) + step];
    if (hash) byId(id).href = hash;
    else byId(id).removeAttribute("href");
  }
  scrollTo(0, 0);
  openScore();
}

if (byId("sheet")) (onhashchange = followAddress)();
else openScore();
