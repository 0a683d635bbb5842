// npm run bench:storage [-- --turns 5000] [--aws] [--no-vectors]

import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { SimulatedClock } from '../lib/platform/clock.ts';
import type { Log } from '../lib/platform/log.ts';
import { live, standInEmbedder } from './storage/life.ts';
import { onDisk } from './storage/on-disk.ts';
import { onMoto } from './storage/on-moto.ts';
import { VECTORS } from './storage/sizes.ts';

/** The widths of each platform's default embedder. */
const WIDTH = { local: 384, aws: 512 };

/** A kind that is smaller than this share of what was said is not listed. */
const LISTED_FROM = 0.02;

const { values } = parseArgs({
  options: { turns: { type: 'string' }, aws: { type: 'boolean' }, 'no-vectors': { type: 'boolean' } },
});
const turns = Number(values.turns ?? (values.aws ? 500 : 5000));
const home = mkdtempSync(join(tmpdir(), 'wakeful-bench-'));
const log: Log = (level, event, fields) => level !== 'info' && console.error(event, fields);
const stage = await (values.aws ? onMoto : onDisk)({
  home,
  log,
  clock: new SimulatedClock(Date.parse('2026-03-02T08:00:00Z')),
  embedder: values['no-vectors'] ? undefined : standInEmbedder(values.aws ? WIDTH.aws : WIDTH.local),
});

try {
  const { said, days } = await live(stage, turns);
  const sizes = await stage.measure();
  const figures = (bytes: number) => ({
    kB: Math.round(bytes / 1000),
    'Times what was said': Number((bytes / said).toFixed(2)),
  });
  const listed = [...sizes.kinds]
    .filter(([, { bytes }]) => bytes >= LISTED_FROM * said)
    .sort(([a], [b]) => a.localeCompare(b));
  console.log(`${turns} turns in ${days} days, in which ${Math.round(said / 1000)} kB was said`);
  console.table({
    ...Object.fromEntries(listed.map(([kind, { count, bytes }]) => [kind, { count, ...figures(bytes) }])),
    'All but the vectors': figures(sizes.total() - sizes.total(VECTORS)),
    All: figures(sizes.total()),
  });
} finally {
  await stage.close();
  rmSync(home, { recursive: true });
}
