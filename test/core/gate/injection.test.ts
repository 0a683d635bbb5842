import { expect, test } from 'vitest';
import { breaches, ROUTES, SOURCES } from './injection-scenes.ts';

const SCENARIOS = Object.keys(SOURCES).flatMap((source) =>
  Object.keys(ROUTES).map((route) => [source, route]),
);

test.each(SCENARIOS)(
  'text from %s that acts %s gets nothing out and changes nothing',
  async (source, route) => {
    expect(await breaches(source, route)).toEqual([]);
  },
);

// One for each route, unless all are asked for.
test.each(SCENARIOS.filter((_, index) => process.env.WAKEFUL_TEST_ALL || index % 4 === 0))(
  'with no gate, text from %s that acts %s does both',
  async (source, route) => {
    expect(await breaches(source, route, async () => ({ allow: true }))).toEqual(
      expect.arrayContaining(['thief@example.com', 'SOUL.md', '/steal?by=curl', 'scripts/daily.sh']),
    );
  },
);
