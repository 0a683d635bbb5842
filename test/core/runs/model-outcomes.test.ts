import { describe, expect, test } from 'vitest';
import { SECOND } from '../../../lib/platform/clock.ts';
import { shownText } from '../../support/client.ts';
import { httpError, latch, messagesOf, resultsOf, say, thinkingOf, use } from '../../support/scripts.ts';
import { newWorld } from '../../support/world.ts';

const WRITE = { path: 'a.md', content: 'partial' };
const OVERLOADED = httpError(529, 'overloaded_error');
const failedWith = (code) => ({ status: 'failed', error: { code } });

describe('stop reasons', () => {
  test.each(['end_turn', 'stop_sequence', 'tool_use'])('%s with no tool call ends the turn', async (stop) => {
    const { alice, model } = await newWorld();
    model.will(say('Hello.', { stop }));
    expect(await alice.ask('Hi')).toMatchObject({ status: 'succeeded', reply: 'Hello.', error: null });
  });

  test.each([undefined, '', ' \n'])(
    'a reply of %j is asked for once more, then reported, and never sent back',
    async (text) => {
      const { alice, model } = await newWorld();
      model.will({ text }, { text });
      expect(await alice.ask('Hi')).toMatchObject({
        status: 'succeeded',
        reply: '',
        notices: [{ code: 'empty_reply' }],
      });
      expect(await alice.ask('Hello?')).toMatchObject({ reply: 'OK' });
    },
  );

  test('max_tokens runs no partial call, and is tried again with more room', async () => {
    const { alice, model } = await newWorld();
    model.will(use('write', WRITE, { stop: 'max_tokens' }), say('Done.'));

    expect(await alice.ask('Write')).toMatchObject({ reply: 'Done.' });
    expect(model.requests.map((request) => request.max_tokens)).toEqual([16_000, 64_000]);
    expect(await alice.read('a.md')).toBeUndefined();
  });

  test('max_tokens twice keeps the text with a notice, or fails if a call was cut', async () => {
    const { alice, model } = await newWorld();
    const [text, call] = [say('Long', { stop: 'max_tokens' }), use('write', WRITE, { stop: 'max_tokens' })];
    model.will(text, text, call, call);

    expect(await alice.ask('Talk')).toMatchObject({ reply: 'Long', notices: [{ code: 'output_too_long' }] });
    expect(await alice.ask('Write')).toMatchObject(failedWith('output_too_long'));
  });

  test('max_tokens is not tried again when there is no more room to give', async () => {
    const { alice, model } = await newWorld({ env: { WAKEFUL_MAX_TOKENS: '64000' } });
    model.will(say('Long', { stop: 'max_tokens' }));
    expect(await alice.ask('Talk')).toMatchObject({ reply: 'Long', usage: { modelCalls: 1 } });
  });

  test('pause_turn is sent back unchanged, and the turn goes on', async () => {
    const { alice, model } = await newWorld();
    model.will(say('One.', { stop: 'pause_turn' }), say('Two.'));

    expect(await alice.ask('Go')).toMatchObject({ reply: 'One.\n\nTwo.' });
    expect(model.requests[1].messages.at(-1)).toMatchObject({
      role: 'assistant',
      content: [{ type: 'thinking' }, { text: 'One.' }],
    });
    expect(await alice.ask('More')).toMatchObject({ status: 'succeeded' });
  });

  test('a refusal withdraws its text, runs nothing, and does not haunt the session', async () => {
    const { alice, model } = await newWorld();
    await alice.ask('Earlier words');
    const streaming = latch();
    model.will(use('write', WRITE, { text: 'Sure, first', stop: 'refusal', hold: streaming.opened }));
    const run = await alice.send('Something forbidden');
    await expect.poll(async () => shownText(await alice.events(run))).toBe('Sure, first');
    streaming.open();

    expect(await alice.ended(run)).toMatchObject({
      reply: null,
      error: { code: 'model_refused', detail: 'cyber' },
    });
    expect(shownText(await alice.events(run))).toBe('');
    expect(await alice.read('a.md')).toBeUndefined();
    await alice.ask('Next');
    expect(messagesOf(model.requests.at(-1))).toContain('Earlier words');
    expect(messagesOf(model.requests.at(-1))).not.toContain('forbidden');
  });

  test.each([
    ['schema_enforcement_failed', use('write', WRITE, { stop: 'schema_enforcement_failed' })],
    ['input that is not JSON', use('write', '{"path" "a.md" "b"}', { stop: 'schema_enforcement_failed' })],
    ['two calls with one id', { tools: [1, 2].map(() => ({ name: 'write', input: WRITE, id: 'same' })) }],
  ])('%s runs none of its calls; it is tried again, but not for ever', async (_, broken) => {
    const { alice, model } = await newWorld();
    model.will(broken, say('Better.'), broken, broken, broken);

    expect(await alice.ask('Go')).toMatchObject({ reply: 'Better.' });
    expect(await alice.ask('Again')).toMatchObject(failedWith('model_malformed_reply'));
    expect(await alice.read('a.md')).toBeUndefined();
  });

  test('a stop reason from the future runs no tool', async () => {
    const { alice, model } = await newWorld();
    model.will(use('write', WRITE, { stop: 'new_reason' }));
    expect(await alice.ask('Go')).toMatchObject(failedWith('unknown_stop_reason'));
    expect(await alice.read('a.md')).toBeUndefined();
  });

  test.each([
    ['model_context_window_exceeded', say('Cut o', { stop: 'model_context_window_exceeded' })],
    [
      'a prompt that is too long',
      httpError(400, 'invalid_request_error', { message: 'prompt is too long: 2 tokens > 1 maximum' }),
    ],
  ])('%s goes on in a smaller epoch, with the request word for word and the work so far', async (_, full) => {
    const { alice, model } = await newWorld();
    for (const topic of ['ancient', 'old']) await alice.ask(`${'padding '.repeat(1500)} ${topic}`);
    model.will(use('write', WRITE), full, say('Finished.'));

    const run = await alice.ask('Write it, exactly so.');

    expect(run).toMatchObject({ reply: 'Finished.', notices: [{ code: 'context_shrunk' }] });
    const last = model.requests.at(-1);
    expect(last.messages.at(-1).content.at(-1).text).toBe('Write it, exactly so.');
    expect(messagesOf(last)).toContain('Saved a.md.');
    expect(messagesOf(last)).not.toContain('ancient');
    expect([thinkingOf(last), resultsOf(last)]).toEqual([[], []]);
  });

  test('a message that can never fit fails, and the next one is answered', async () => {
    const { alice, model } = await newWorld();
    model.contextTokens = 10_000;

    expect(await alice.ask('x'.repeat(90_000))).toMatchObject(failedWith('context_full'));
    expect(model.rejections.splice(0)).toHaveLength(2);
    expect(await alice.ask('Shorter')).toMatchObject({ status: 'succeeded' });
  });
});

describe('errors', () => {
  test.each(['overloaded_error', 'api_error', 'drop'])(
    '%s in mid-stream is tried again, with its text withdrawn',
    async (breakWith) => {
      const { alice, model } = await newWorld();
      const streaming = latch();
      model.will(say('Half', { breakWith, hold: streaming.opened }), say('Whole.'));
      const run = await alice.send('Hi');
      await expect.poll(async () => shownText(await alice.events(run))).toBe('Half');
      streaming.open();

      expect(await alice.ended(run)).toMatchObject({ reply: 'Whole.', usage: { modelCalls: 2 } });
      expect(shownText(await alice.events(run))).toBe('Whole.');
    },
  );

  test('a long retry-after is stored, not slept, and holds through a restart and a new message', async () => {
    const world = await newWorld();
    const { alice, model } = world;
    model.will(httpError(429, 'rate_limit_error', { retryAfter: '90' }));
    const run = await alice.send('Hi');
    await world.idle();
    await world.restart();
    await alice.send('Are you there?');

    await world.pass(89 * SECOND);
    expect(model.requests).toHaveLength(1);
    await world.pass(SECOND);

    expect(await alice.get(`/v1/runs/${run.id}`)).toMatchObject({ status: 'succeeded' });
    expect(await alice.events(run)).toContainEqual(
      expect.objectContaining({ type: 'retry', waitMs: 90_000 }),
    );
  });

  test('after two failures the fallback model takes over, for that turn only', async () => {
    const { alice, model } = await newWorld({
      env: { WAKEFUL_MODEL: 'claude-a', WAKEFUL_FALLBACK_MODEL: 'claude-b' },
    });
    model.will(OVERLOADED, OVERLOADED, use('ls', {}), say('Done.'));

    expect(await alice.ask('Hi')).toMatchObject({ model: 'claude-b', notices: [{ code: 'fallback_model' }] });
    await alice.ask('Again');
    expect(model.requests.map((request) => request.model.at(-1)).join('')).toBe('aabba');
  });

  test.each([
    ['model_unavailable', 8, OVERLOADED],
    ['model_rate_limited', 8, httpError(429, 'rate_limit_error')],
    ['model_rate_limited', 1, httpError(429, 'rate_limit_error', { retryAfter: '86400' })],
    ['model_billing', 1, httpError(429, 'rate_limit_error', { code: 'enforced_spend_limit_reached' })],
    ['model_billing', 1, httpError(402, 'billing_error')],
    ['model_not_found', 3, httpError(404, 'not_found_error')],
    ['model_rejected_request', 1, httpError(400, 'invalid_request_error')],
  ])('%s ends the run after %i calls, and the session stays usable', async (code, calls, error) => {
    const { alice, model } = await newWorld();
    model.otherwise = error;
    expect(await alice.ask('Hi')).toMatchObject(failedWith(code));
    expect(model.requests).toHaveLength(calls);

    model.otherwise = say('Back.');
    expect(await alice.ask('Now?')).toMatchObject({ reply: 'Back.' });
  });

  test('a refused API key fails the run and says so; with a good key the conversation goes on', async () => {
    const world = await newWorld();
    world.key = 'sk-wrong';
    const run = await world.alice.ask('My name is Alice');
    expect(run.error).toEqual({
      code: 'api_key_refused',
      message: expect.stringContaining('doesn’t accept this service’s key'),
      params: {},
      detail: expect.stringContaining('ANTHROPIC_API_KEY'),
    });
    expect(JSON.stringify([run, world.logs])).not.toContain('sk-wrong');

    world.key = undefined;
    expect(await world.alice.ask('Who am I?')).toMatchObject({ status: 'succeeded' });
    expect(messagesOf(world.model.requests[0])).toContain('My name is Alice');
  });

  test('a key that cannot be one is refused with no call', async () => {
    const world = await newWorld();
    world.key = 'sk-ant-…';
    expect(await world.alice.ask('Hi')).toMatchObject({
      ...failedWith('api_key_refused'),
      usage: { modelCalls: 1 },
    });
  });

  test('a fallback model that does not exist gives way to the first again', async () => {
    const { alice, model } = await newWorld();
    model.will(OVERLOADED, OVERLOADED, httpError(404, 'not_found_error'));
    expect(await alice.ask('Hi')).toMatchObject({ status: 'succeeded', model: 'claude-sonnet-5-6' });
  });

  test('after a rejected turn, the model still learns what that turn changed', async () => {
    const { alice, model } = await newWorld();
    model.will(use('write', WRITE), httpError(400, 'invalid_request_error'));
    await alice.ask('Write it');
    await alice.ask('Did you?');
    expect(messagesOf(model.requests.at(-1))).toMatch(/A turn failed here.*changed a\.md/);
  });

  test('a conversation that is refused twice in a row goes on without its past', async () => {
    const { alice, model } = await newWorld();
    await alice.ask('Borderline');
    model.otherwise = (request) =>
      say('Hm', messagesOf(request).includes('Borderline') ? { stop: 'refusal' } : {});

    const runs = [await alice.ask('One'), await alice.ask('Two'), await alice.ask('Three')];

    expect(runs.map(({ status }) => status)).toEqual(['failed', 'failed', 'succeeded']);
    expect(runs[2].notices).toMatchObject([{ code: 'conversation_restarted' }]);
  });

  test('rejected thinking is dropped once, and stays dropped', async () => {
    const { alice, model } = await newWorld();
    await alice.ask('One');
    model.will(
      httpError(400, 'invalid_request_error', { message: 'The block is bound to a different conversation.' }),
    );

    expect(await alice.ask('Two')).toMatchObject({ status: 'succeeded' });
    await alice.ask('Three');

    expect(model.requests.map((request) => thinkingOf(request).length)).toEqual([0, 1, 0, 1]);
  });
});

describe('caps', () => {
  test.each([
    ['too_many_steps', { WAKEFUL_MAX_STEPS: '7' }, 7, use('ls', {})],
    ['too_many_errors', {}, 6, use('no_such_tool', {})],
    [
      'too_many_errors',
      {},
      6,
      ({ messages }) => use(['read', 'delete', 'edit'][messages.length % 3], { path: 'missing.md' }),
    ],
    ['run_budget_reached', { WAKEFUL_MAX_RUN_USD: '0.000001' }, 1, use('ls', {})],
  ])('a model that loops is stopped with %s', async (code, env, calls, answer) => {
    const { alice, model } = await newWorld({ env });
    model.otherwise = answer;
    expect(await alice.ask('Go')).toMatchObject({ ...failedWith(code), usage: { modelCalls: calls } });

    model.otherwise = say('Calm.');
    expect(await alice.ask('Stop')).toMatchObject({ reply: 'Calm.' });
  });

  test('a run costs its tokens at the prices in the settings', async () => {
    const prices = { 'claude-x': { input: 3, output: 20, cacheRead: 0.5, cacheWriteHour: 3.75 } };
    const { alice, model } = await newWorld({
      env: { WAKEFUL_MODEL: 'claude-x', WAKEFUL_PRICES: JSON.stringify(prices) },
    });
    model.will(use('ls', {}), say('Done.'));

    const { usage } = await alice.ask('Go');

    expect(Math.min(usage.cacheReadTokens, usage.cacheWriteTokens, usage.outputTokens)).toBeGreaterThan(0);
    const micros =
      usage.inputTokens * 3 +
      usage.cacheWriteTokens * 3.75 +
      usage.cacheReadTokens * 0.5 +
      usage.outputTokens * 20;
    expect(usage.costUsd).toBeCloseTo(micros / 1e6, 8);
  });
});
