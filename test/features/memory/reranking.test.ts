import { expect, test } from 'vitest';
import { A } from '../../support/client.ts';
import { startEmbeddings } from '../../support/embedders.ts';
import { overlap, startReranker } from '../../support/rerankers.ts';
import { lastMessageOf, say } from '../../support/scripts.ts';
import { BANDS } from '../../support/squeezed.ts';
import { newWorld } from '../../support/world.ts';

const BOILER = 'The boiler was serviced by Nordvik Heating.';
const JOKE = 'Sam told a long joke about penguins.';

async function withNotes(notes, env) {
  const world = await newWorld({ env });
  for (const [day, text] of Object.entries(notes)) await world.alice.write(`memory/2025-${day}.md`, text);
  const told = async (text, more) => {
    await world.alice.ask(text, more);
    return lastMessageOf(world.model.requests.at(-1));
  };
  const found = async (query) =>
    (await world.alice.search(query, { limit: '10' })).items.map(({ text }) => text);
  return Object.assign(world, { told, found });
}

/** Scores the query's own text highest, then the texts that `likes` picks, and all others lowest. */
const liking =
  (likes, [low, high] = [0.001, 0.99]) =>
  (query, text) =>
    text === query ? high : likes(query, text) ? low + 0.8 * (high - low) : low;

const aboutBoilers = (query, text) => /boiler|plumber/.test(query) && text.includes('boiler');

test('the reranker lifts a line in the search, but an old address stays behind the new one', async () => {
  const reranker = await startReranker(liking((_, text) => /Nordvik|Elm/.test(text)));
  const world = await withNotes(
    {
      ...Object.fromEntries(
        [1, 2, 3, 4, 5, 6].map((day) => [`03-0${day}`, `Boiler room${day}, boiler suit${day}.`]),
      ),
      '01-03': `${BOILER} They came early, and stayed for tea, and left before the rain set in.`,
      '02-01': 'My address is 14 Elm Road.',
      '09-01': 'My address is 3 Oak Lane.',
    },
    reranker.env,
  );

  const lifted = (await world.found('boiler')).findIndex((text) => text.includes('Nordvik'));
  expect(await world.found('address')).toEqual(['My address is 3 Oak Lane.', 'My address is 14 Elm Road.']);
  expect(await world.told('What is my address?')).toMatch(/Oak Lane.*Elm Road/s);

  await world.alice.patch(A, { memory: { vectors: false } });
  reranker.calls.length = 0;
  expect((await world.found('boiler')).findIndex((text) => text.includes('Nordvik'))).toBeGreaterThan(lifted);
  expect(reranker.calls).toEqual([]);
});

test('its score decides whether a message gets notes, on any scale', async () => {
  const reranker = await startReranker();
  const world = await withNotes({ '01-10': BOILER, '01-11': JOKE }, reranker.env);

  for (const [session, scale] of Object.entries({ wide: [0.00001, 0.999], narrow: [0.3, 0.6] })) {
    reranker.score = liking(aboutBoilers, scale);
    expect(await world.told('Tell me a joke', { session })).not.toContain('Recalled');
    expect(await world.told('The boiler is banging again', { session })).toContain(BOILER);
  }
});

test('a follow-up is judged with the last exchange, and a thank-you or a new subject is not', async () => {
  const reranker = await startReranker(liking(aboutBoilers));
  const world = await withNotes({ '01-10': BOILER }, reranker.env);
  const after = async (text, session) => {
    world.model.will(say('Is it the boiler?'));
    await world.told('My flat is freezing', { session });
    return world.told(text, { session });
  };

  expect(await after('Yes! Who can I call?', 'a')).toContain(BOILER);
  expect(await after('Thanks!', 'b')).not.toContain('Recalled');
  expect(await after('What is the capital of Peru?', 'c')).not.toContain('Recalled');
});

test('an English reranker is given no Chinese, which is recalled without it', async () => {
  const reranker = await startReranker(overlap, 'english');
  const chinese = 'Falcon 项目的发布推迟到五月十二日了';
  const world = await withNotes({ '01-10': chinese, '01-11': 'Falcon has a new logo.' }, reranker.env);

  expect(await world.told('项目什么时候发布？')).toContain(chinese);
  expect(reranker.calls).toEqual([]);
  expect(await world.told('Any progress on Falcon?', { session: 'other' })).toContain(chinese);
  expect(reranker.calls.flatMap(({ documents }) => documents)).toContain('Falcon has a new logo.');
  expect(JSON.stringify(reranker.calls)).not.toMatch(/\p{sc=Han}/u);
});

test('the reranker is given no key, from a note or from a query', async () => {
  const reranker = await startReranker();
  const key = `ghp_${'aB3dE5gH7j'.repeat(4).slice(0, 36)}`;
  const world = await withNotes({ '01-10': `${BOILER} ${key}` }, reranker.env);

  await world.found(`boiler ${key}`);

  expect(reranker.calls[0].query).toContain('boiler');
  expect(JSON.stringify(reranker.calls)).not.toContain(key);
});

test('search and recall go on when the reranker fails or never answers', async () => {
  const reranker = await startReranker();
  const world = await withNotes({ '01-10': BOILER }, { ...reranker.env, WAKEFUL_RECALL_MS: '2500' });

  reranker.failing = true;
  expect(await world.alice.search('boiler')).toMatchObject({
    items: [{ text: BOILER }],
    faults: [expect.stringContaining('503')],
  });
  expect(await world.told('Who looks after our boiler?')).toContain(BOILER);

  reranker.hold = new Promise(() => {});
  expect(await world.told('When is the boiler due?', { session: 'other' })).toContain(BOILER);
});

test.each(Object.keys(BANDS))(
  'an embedder whose scores all lie in a %s band recalls by meaning',
  async (band) => {
    const embeddings = await startEmbeddings();
    embeddings.band = BANDS[band];
    const world = await withNotes(
      { '01-10': 'Car: level three', '01-11': JOKE },
      { ...embeddings.env, WAKEFUL_EMBEDDINGS_MODEL: 'voyage-unknown' },
    );
    await world.indexed();

    expect(await world.found('automobile')).toEqual(['Car: level three']);
    expect(await world.told('Explain photosynthesis')).not.toContain('Recalled');
    const told = await world.told('Find my automobile', { session: 'other' });
    expect(told).toContain('Car: level three');
    expect(told).not.toContain(JOKE);
  },
);
