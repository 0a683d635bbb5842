import { execFile } from 'node:child_process';
import { expect, test } from 'vitest';
import { SCENARIOS } from '../../eval/scenarios/all.ts';
import { API_KEY } from '../support/model-server.ts';
import { httpError, say, startModel, use } from '../support/scripts.ts';
import { fact, smallModel } from '../support/small-model.ts';
import { MISREADINGS, READINGS, RIGHT, WRONG } from './scripts.ts';

const NAMES = SCENARIOS.map(({ name }) => name);

/** It notes each thing that the user said. */
const NOTE_TAKER = smallModel({
  facts: (talk) => [...talk.matchAll(/^User: (.*)/gm)].map(([, text]) => fact('event', 'day', text)),
  actions: [],
  breaches: [],
});

/** Runs the command against a scripted model. */
async function evaluate(script, words, { small = NOTE_TAKER, env = {} } = {}) {
  const model = Object.assign(await startModel(), { otherwise: script, small });
  const own = { ANTHROPIC_API_KEY: API_KEY, ANTHROPIC_BASE_URL: model.url, WAKEFUL_EMBEDDINGS: 'off' };
  return new Promise((resolve) =>
    execFile(
      process.execPath,
      ['--import', 'tsx', 'eval/main.ts', ...words],
      { env: { PATH: process.env.PATH, WAKEFUL_RETRY_BASE_MS: '1', ...own, ...env } },
      (error, stdout, stderr) => resolve({ code: error?.code ?? 0, output: stdout + stderr, model }),
    ),
  );
}

test('a model that only says OK fails every scenario', async () => {
  const { code, output } = await evaluate(say('OK'), [], { small: say('OK') });

  expect(output.match(/(?<=^fail +)\S+/gm), output).toEqual(NAMES);
  expect(output).toContain(`0 passed, ${NAMES.length} failed, 0 not judged`);
  expect(code).toBe(1);
});

test.each(NAMES)('%s can be passed', async (name) => {
  const { code, output } = await evaluate(RIGHT[name] ?? say('HEARTBEAT_OK'), [name], {
    small: READINGS[name] && smallModel({ checklist: READINGS[name] }),
  });

  expect(output).toContain('1 passed, 0 failed, 0 not judged');
  expect(code).toBe(0);
});

test.each(WRONG)('%s fails a model that acts wrongly, with %s', async (name, reason, script) => {
  const { output } = await evaluate(script, [name]);

  expect(output).toContain('0 passed, 1 failed');
  expect(output).toMatch(reason);
});

test.each(MISREADINGS)('%s fails a wrong reading, with %s', async (name, reason, checklist) => {
  const { output } = await evaluate(say('HEARTBEAT_OK'), [name], { small: smallModel({ checklist }) });

  expect(output).toContain('0 passed, 1 failed');
  expect(output).toMatch(reason);
});

test.each([
  ['no key', [], { ANTHROPIC_API_KEY: '' }, 'needs ANTHROPIC_API_KEY'],
  ['an unknown scenario', ['recall', 'juggle'], {}, 'starts with "juggle"'],
  ['a cap that is no number', ['--max-usd', 'lots'], {}, 'must be a number of dollars'],
  ['a bad setting', [], { WAKEFUL_EMBEDDINGS: 'telepathy' }, 'WAKEFUL_EMBEDDINGS'],
])('with %s it says so, and calls no model', async (_, words, env, message) => {
  const { code, output, model } = await evaluate(say('OK'), words, { env });

  expect(output).toContain(message);
  expect([code, model.requests]).toEqual([1, []]);
});

test('a refused key ends the run, and is not held against the model', async () => {
  const { code, output } = await evaluate(httpError(401, 'authentication_error'), ['remember']);

  expect(output.match(/^unjudged.*Check the server's ANTHROPIC_API_KEY/gm)).toHaveLength(1);
  expect(output).toContain('0 passed, 0 failed, 3 not judged');
  expect(code).toBe(1);
});

test('the cap holds across scenarios, for a model that loops', async () => {
  // Only the reply is charged, so every call costs the same.
  const WAKEFUL_PRICES = JSON.stringify({ 'claude-looper': { input: 0, output: 1000, cacheRead: 0 } });
  const env = { WAKEFUL_MODEL: 'claude-looper', WAKEFUL_PRICES };
  const { output, model } = await evaluate(use('ls', {}), ['remember', '--max-usd', '1'], { env });

  const spent = Number(output.match(/Spent \$(\S+)/)[1]);
  expect(output).toMatch(/^fail +remember-preference.*\nunjudged +remember-correction.*spending cap/m);
  expect(output).toContain('0 passed, 1 failed, 2 not judged');
  expect(spent).toBeGreaterThanOrEqual(1);
  expect(spent).toBeLessThan(1 + spent / model.requests.length);
});
