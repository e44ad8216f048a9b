// The fields for a label, and FACS notation: L12C is AU12 on the left at intensity C.

import { byId, element } from "./basics.js";
import { code } from "./coding.js";
import { state, watch } from "./state.js";

const UNIT = /^([LR]?)(?:AU ?)?0?([1-9]\d?)([A-E]?)$/i;
const SIDES = { L: "left", R: "right" };

/** One label for each action unit of a combination. Any other text is a label as it stands. */
function parse(text, side, intensity) {
  const units = text.split("+").map((part) => UNIT.exec(part.trim()));
  if (state.setup.vocabulary.length || !units.every(Boolean))
    return text ? [{ label: text, side, intensity }] : [];
  return units.map(([, letter, number, strength]) => ({
    label: `AU${number}`,
    side: SIDES[letter.toUpperCase()] ?? side,
    intensity: strength.toUpperCase() || intensity,
  }));
}

export function written({ label, side, intensity }) {
  if (/^AU\d+$/.test(label))
    return `${side?.[0].toUpperCase() ?? "AU"}${label.slice(2)}${intensity ?? ""}`;
  return [label, side, intensity].filter(Boolean).join(" ");
}

const inOrder = new Intl.Collator("en", { numeric: true });
export const combined = (codes) =>
  codes
    .toSorted((a, b) => inOrder.compare(a.label, b.label))
    .map(written)
    .join("+");

/** The part of an edit that gives a span these labels. Boundaries that were corrected stay. */
export function labelled(span, labels) {
  const { recording, codes } = span;
  const having = (label) => codes.filter((each) => each.label === label);
  const usual = codes.length ? having(codes[0].label) : [span];
  const add = labels.flatMap((given) => {
    const places = having(given.label).length ? having(given.label) : usual;
    return places.map((each) => code(each, given, { odd: false }));
  });
  return { recording, remove: codes, add };
}

export class LabelFields {
  constructor(form, apply) {
    form.prepend(byId("label-fields").content.cloneNode(true));
    this.fields = form.elements;
    form.oninput = () => this.#explain();
    form.onsubmit = (event) => {
      event.preventDefault();
      if (!this.labels.length) return this.focus();
      document.activeElement.blur(); // so that single keys work again
      apply(this.labels, event.submitter);
    };
  }

  get labels() {
    const { label, side, intensity } = this.fields;
    return parse(label.value.trim(), side.value || null, intensity.value || null);
  }

  fill({ label, side, intensity }) {
    this.fields.label.value = label ?? "";
    this.fields.label.placeholder = state.setup.vocabulary.length ? "Label" : "6+L12C, or a word";
    this.fields.side.value = Object.values(SIDES).includes(side) ? side : "";
    this.fields.intensity.value = /^[A-E]$/.test(intensity) ? intensity : "";
    this.#explain();
  }

  focus() {
    this.fields.label.focus();
    this.fields.label.select();
  }

  #explain() {
    const { units } = state.setup;
    const names = this.labels
      .filter(({ label }) => Object.hasOwn(units, label))
      .map(({ label }) => units[label]);
    this.fields.meaning.value = names.join(" + ");
  }
}

let offered = "";
watch(["codes"], () => {
  const { vocabulary, units } = state.setup;
  const names = new Map(Object.entries(units));
  const labels = [
    ...new Set([
      ...(vocabulary.length ? vocabulary : names.keys()),
      ...state.codes.map((each) => each.label),
    ]),
  ];
  if (labels.join("\n") === offered) return;
  offered = labels.join("\n");
  byId("labels").replaceChildren(
    ...labels.map((value) => element("option", { value, label: names.get(value) ?? "" })),
  );
});
