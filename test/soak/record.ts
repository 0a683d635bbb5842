/** A word that is in all that a user writes, and in nothing else. */
export const markOf = (index) => `zq${String(index).padStart(2, '0')}x`;

export const marksIn = (text) => [...new Set(text.match(/zq\d\dx/g))];

/** What one user knows to have happened. Nothing in it is read back from storage. */
function newDiary(profile) {
  return {
    ...profile,
    /** In the order of sending: `{tag, session, text, via, runId}`. With neither `via` nor `runId`, it was never acknowledged. */
    messages: [],
    /** By path: each content in turn, with null for a deletion. */
    files: {},
    /** Lines added to files that the agent also writes: `{path, tag, acknowledged}`. */
    lines: [],
    /** Shell commands that the agent was asked to run: `{tag, acknowledged}`. */
    commands: [],
    /** When the watched page gains each line: `{tag, at}`. */
    changes: [],
    /** Each attempt to send to the user's chat: `{text, at, arrived, trouble}`. */
    chat: [],
    /** `{title, acknowledged, id, assigned, fields}` */
    tasks: [],
    /** `{id, name, schedule, reminder, message, watch, createdAt}` */
    schedules: [],
    /** The tags of the messages that the model would not answer. */
    refused: [],
    dearestCallUsd: 0,
  };
}

export function newRecord(profiles) {
  return {
    diaries: profiles.map(newDiary),
    /** `{from, to}`: when the server was down or held up. */
    outages: [],
    /** The marks in each prompt that had several. */
    mixedPrompts: [],
    /** Answers that no fault excuses. */
    surprises: [],
    /** One a day: `{things, diskBytes, heapBytes, residentBytes}`. */
    samples: [],
    /** How often each kind of thing happened. */
    counts: {},
    endedAt: 0,
  };
}

export function count({ counts }, what) {
  counts[what] = (counts[what] ?? 0) + 1;
}
