// Small things that every module needs. Users' text only ever enters the page as text nodes.

export const byId = (id) => document.getElementById(id);
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const micro = (time) => Math.round(time * 1e6) / 1e6;

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** The index of the last of the sorted values that is not above this one, or -1. */
export function lastUpTo(sorted, value) {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle] <= value) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

export function clock(time, decimals = 3) {
  const whole = Number(Math.abs(time).toFixed(decimals));
  const seconds = (whole % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0");
  return `${time < 0 ? "−" : ""}${Math.floor(whole / 60)}:${seconds}`;
}

/** A cleared context that draws in CSS pixels, and the canvas's size in them. */
export function paper(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  const pixels = [width, height].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== pixels[0] || canvas.height !== pixels[1])
    [canvas.width, canvas.height] = pixels;
  const pen = canvas.getContext("2d");
  pen.reset();
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "12px Arial, 'Liberation Sans', sans-serif";
  pen.textBaseline = "middle";
  return { pen, width, height };
}

export function say(text = "") {
  Object.assign(byId("message"), { textContent: text, hidden: !text });
}

/** Calls the server. Its refusals, and its absence, are thrown as errors to show. */
export async function request(name, values = {}) {
  const response = await fetch(`api/${name}`, {
    method: "POST",
    body: JSON.stringify(values),
  }).catch(() => {});
  if (response?.ok) return response;
  if (response?.status === 400) throw new Error((await response.json()).error);
  if (response?.status === 500)
    throw new Error("The server failed at that. Its terminal says why.");
  const gone =
    "The server has stopped, and no edit can be saved. What was saved is safe. Run facialscore review again.";
  throw Object.assign(new Error(gone), { gone: true });
}

export const ask = async (name, values) => (await request(name, values)).json();
