/** `pace` scales how often users act, and `hazard` how often things break. Only the first `connected` users pair chats and watch pages. */
export const FORMS = {
  /** Clocks go forward in America on 8 March and in Europe on 29 March, and back in the Pacific on 5 April. */
  full: {
    users: 50,
    connected: 20,
    days: 90,
    start: '2026-03-02T09:00Z',
    pace: 0.8,
    hazard: 1,
    seeds: [1, 2, 3, 4, 5],
  },
  short: { users: 10, connected: 10, days: 12, start: '2026-03-26T09:00Z', pace: 8, hazard: 2, seeds: [1] },
};

/** Each shell command adds its tag to both of these files. */
export const COMMAND_LOGS = ['logs/first.txt', 'logs/second.txt'];

export const MEMORY_BUDGET_CHARS = 20_000;

/** Every prompt token costs the same, so that a call's cost follows from its size alone. */
export const PRICE = { input: 2, cacheRead: 2, cacheWrite: 2, output: 2 };
