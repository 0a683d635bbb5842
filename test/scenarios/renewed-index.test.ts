import { expect, test } from 'vitest';
import { Workspace } from '../../lib/core/workspace/workspace.ts';
import { leased } from '../../lib/features/memory/indexing/index-lease.ts';
import { IndexStateRecord, viewIndex } from '../../lib/features/memory/indexing/index-state.ts';
import { withIndex } from '../../lib/features/memory/indexing/open-index.ts';
import { rowsOf } from '../../lib/features/memory/indexing/rows.ts';
import { readSource } from '../../lib/features/memory/indexing/sources.ts';
import { put, unchanged } from '../../lib/platform/record-type.ts';
import { termsOf } from '../../lib/text/terms.ts';
import { startEmbeddings } from '../support/embedders.ts';
import { newWorld } from '../support/world.ts';

/** Publishes these files' rows as the first tokeniser made them. */
async function makeOutdated(user, paths) {
  const view = await viewIndex(user, 'main');
  const sources = await Promise.all(
    paths.map((path) => readSource(new Workspace(user, 'main'), path, 'UTC')),
  );
  const rows = sources.flatMap(rowsOf).flatMap((row) => {
    if (row.kind === 'chunk') return [];
    return row.kind === 'header' ? { ...row, chunk: '' } : { ...row, terms: termsOf(row.text).join(' ') };
  });
  await leased({ user, agent: 'main' }, view, async () => {
    await withIndex(user, view, ({ index }) => index.lines.replace(paths, rows));
    return { unembedded: 0, problem: null, behind: false };
  });
  // A revision that this process has not seen makes it open the index afresh.
  const { state } = await viewIndex(user, 'main');
  await user.records.commit([
    put(IndexStateRecord, state.key, { ...state.value, revision: 'first' }, { expect: unchanged(state) }),
  ]);
}

test('a large index of earlier terms still answers, and a mere search has it renewed with its vectors kept', async () => {
  const embeddings = await startEmbeddings();
  const world = await newWorld({ env: embeddings.env, working: true });
  const notes = {
    'ru.md': 'Иду к стоматологу',
    'zh.md': '週五看牙醫',
    'car.md': 'The car',
    'long.md': 'Entry\n'.repeat(600),
  };
  for (const [path, text] of Object.entries(notes)) await world.alice.write(path, text);
  await world.indexed();
  await makeOutdated(world.scope(), Object.keys(notes));
  await world.restart({ working: false });
  embeddings.texts.length = 0;
  const found = async (query) => (await world.alice.search(query)).items[0]?.path;
  const byKeyword = async () => {
    embeddings.failing = true;
    const paths = await Promise.all(['стоматологу', '牙醫', 'стоматолог', '牙医'].map(found));
    embeddings.failing = false;
    return paths;
  };

  expect(await byKeyword()).toEqual(['ru.md', 'zh.md', undefined, undefined]);

  world.startWorking();
  await world.idle();

  expect((await viewIndex(world.scope(), 'main')).state.value.revision).not.toBe('first');
  expect(await byKeyword()).toEqual(['ru.md', 'zh.md', 'ru.md', 'zh.md']);
  expect(await found('automobile')).toBe('car.md');
  expect(await world.indexed()).toMatchObject({ files: 4, problems: [] });
  expect(embeddings.texts.filter((text) => Object.values(notes).join('\n').includes(text))).toEqual([]);
});
