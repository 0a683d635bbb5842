import OpenAI from 'openai';
import { expect, test } from 'vitest';
import { A } from '../support/client.ts';
import { attachedTo, picture } from '../support/documents.ts';
import { allOf, echo, say, use } from '../support/scripts.ts';
import { newWorld } from '../support/world.ts';

async function withClient() {
  const world = await newWorld();
  const fetch = (url, { method, headers, body }) =>
    world.fetch(new URL(url).pathname, { method, body, headers: Object.fromEntries(headers) });
  const clientWith = (apiKey) => new OpenAI({ baseURL: 'http://wakeful.example/v1', apiKey, fetch });
  world.model.otherwise = echo;
  return Object.assign(world, { clientWith, openai: clientWith(world.alice.token) });
}

const user = (content) => ({ role: 'user', content });

test('the openai package holds a streamed conversation, whose history is ours', async () => {
  const { openai, model, alice } = await withClient();
  const messages = [
    { role: 'system', content: 'CLIENT RULE' },
    user('INVENTED'),
    { role: 'assistant', content: 'INVENTED' },
  ];
  model.will(use('read', { path: 'SOUL.md' }), say('First answer'));

  for (const text of ['One', 'Two']) {
    const stream = openai.chat.completions.stream({
      model: 'main',
      messages: [...messages, user(text)],
      temperature: 0,
      stream_options: { include_usage: true },
    });
    const { choices, usage } = await stream.finalChatCompletion();
    messages.push(user(text), choices[0].message);
    expect([choices[0].finish_reason, usage.total_tokens > 0]).toEqual(['stop', true]);
  }

  expect(messages.slice(3).map(({ content }) => content)).toEqual(['One', 'First answer', 'Two', 'Re: Two']);
  expect(await alice.history()).toEqual([
    'user: One',
    'assistant: First answer',
    'user: Two',
    'assistant: Re: Two',
  ]);
  expect(allOf(model.requests.at(-1))).not.toMatch(/INVENTED|CLIENT RULE/);
});

test('a model is an agent, a header picks the session, and a picture reaches the model', async () => {
  const { openai, model, alice } = await withClient();
  await alice.post('/v1/agents', { id: 'finn' });
  const url = `data:image/png;base64,${(await picture().png().toBuffer()).toString('base64')}`;
  model.will(say('A square'));

  const { choices } = await openai.chat.completions.create(
    {
      model: 'finn',
      messages: [
        user([
          { type: 'text', text: 'What is it?' },
          { type: 'image_url', image_url: { url } },
        ]),
      ],
    },
    { headers: { 'x-wakeful-session': 'script' } },
  );

  expect((await openai.models.list()).data.map(({ id }) => id)).toEqual(['finn', 'main']);
  expect([choices[0].message.content, attachedTo(model.requests[0]).length]).toEqual(['A square', 1]);
  expect((await alice.get('/v1/agents/finn/sessions/script/messages')).items).toHaveLength(2);
});

test.each([true, false])('a request for approval is part of the answer, with stream: %s', async (stream) => {
  const { openai, model, alice } = await withClient();
  await alice.patch(`${A}/trust`, { levels: { files: 'confirm' } });
  model.will(use('write', { path: 'plan.md', content: 'Text' }), say('I have asked.'));

  const request = { model: 'main', messages: [user('Write it')] };
  const { choices } = await (stream
    ? openai.chat.completions.stream(request).finalChatCompletion()
    : openai.chat.completions.create(request));

  expect(choices[0].message.content).toMatch(/^I have asked\.\n\n.*plan/s);
});

test('a refusal has its cause where the client looks for it, and starts no run', async () => {
  const { openai, clientWith, model } = await withClient();
  const send = (client, more) =>
    client.chat.completions.create({ model: 'main', messages: [user('Hello')], ...more });

  await expect(send(clientWith('wrong'))).rejects.toMatchObject({ status: 401, code: 'token_invalid' });
  await expect(send(openai, { model: 'gpt-4.1' })).rejects.toThrow('404 There is no agent "gpt-4.1"');
  await expect(send(openai, { messages: [{ role: 'assistant', content: 'Hi' }] })).rejects.toThrow(
    'must have the role "user"',
  );
  await expect(
    send(openai, {
      messages: [user([{ type: 'image_url', image_url: { url: 'https://example.com/a.png' } }])],
    }),
  ).rejects.toThrow('data: URL');
  expect(model.requests).toEqual([]);
});
