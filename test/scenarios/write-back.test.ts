import { expect, test } from 'vitest';
import { partsOf, withoutBreakpoint } from '../support/model-rules.ts';
import { editOf, lastMessageOf, say } from '../support/scripts.ts';
import { tellWorkspaceStory } from '../support/workspace-story.ts';
import { newWorld } from '../support/world.ts';

test('a turn reads a note and edits MEMORY.md, and the next turn sees it in any session', async () => {
  const { alice, model } = await newWorld();
  await tellWorkspaceStory({ user: alice, model, ask: alice.ask });
});

test('over 20 turns, with edits and a restart among them, each request extends the last and reads it from the cache', async () => {
  const world = await newWorld();
  const { alice, model } = world;
  const runs = [];
  for (let turn = 1; turn <= 20; turn++) {
    if (turn === 5)
      model.will(
        { tools: [editOf('MEMORY.md', '## Durable Facts', '## Durable Facts\n- Likes tea.')] },
        say('Saved.'),
      );
    if (turn === 9) await alice.write('USER.md', '# User\n\nPrefers short answers.\n');
    if (turn === 12)
      model.will({ tools: Array.from({ length: 15 }, () => ({ name: 'ls', input: {} })) }, say('Looked.'));
    if (turn === 15) await world.restart();
    await world.pass(60_000);
    runs.push(await alice.ask(`Message ${turn}`));
    if (turn === 6) expect(lastMessageOf(model.requests.at(-1))).toContain('- Likes tea.');
    if (turn === 9) expect(lastMessageOf(model.requests.at(-1))).toContain('Prefers short answers.');
  }

  const sent = model.requests.map((request) =>
    partsOf(request).map((part) => JSON.stringify(withoutBreakpoint(part))),
  );
  expect(sent).toHaveLength(22);
  for (const [index, parts] of sent.slice(1).entries())
    expect(parts.slice(0, sent[index].length)).toEqual(sent[index]);

  // Each token is written to the cache once; the server rounds each call up by one at most.
  const written = runs.reduce((sum, { usage }) => sum + usage.cacheWriteTokens + usage.inputTokens, 0);
  const { usage } = runs.at(-1);
  expect(written).toBeLessThanOrEqual(usage.cacheReadTokens + usage.cacheWriteTokens + sent.length);
});
