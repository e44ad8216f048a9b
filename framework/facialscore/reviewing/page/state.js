// What the parts of the page share. They change it through `update`, and follow it through `watch`.

export const state = {
  setup: null, // the recordings' names, the vocabulary and the action units
  coder: null,
  recording: 0,
  sheet: null, // the open recording's staves
  codes: [], // the coder's, in the open recording
  group: null, // the open group or query
  members: [], // its occurrences
  selected: null, // a span, with the `codes` that stand for it and the `source` that it came from
  time: 0,
};

/** What tells an occurrence from the others, through every edit. */
export const place = (span) =>
  `${span.recording ?? state.recording} ${span.source} ${span.source_time ?? span.begin}`;
export const current = (span) =>
  span.recording === undefined
    ? span
    : (state.members.find((each) => place(each) === place(span)) ?? span);

const watchers = [];

export function watch(keys, react) {
  watchers.push({ keys, react });
}

export function update(changes) {
  Object.assign(state, changes);
  for (const { keys, react } of watchers) if (keys.some((key) => key in changes)) react();
}
