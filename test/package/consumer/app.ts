import { setTimeout as sleep } from 'node:timers/promises';
import { Client, type RunEvent, textOf } from 'wakeful/client';

const [url = '', token] = process.argv.slice(2);
const [client, agent] = [new Client({ url, token }), 'main'];

const events: RunEvent[] = [];
for await (const event of client.events((await client.send(agent, { text: 'remember that I like tea' })).id))
  events.push(event);
console.log(textOf(events));

while ((await client.call('GET /v1/agents/{agent}/memory/status', { agent })).pending > 0) await sleep(500);
const { mode, items } = await client.call('GET /v1/agents/{agent}/memory/search', {
  agent,
  query: { q: 'tea', within: 'notes' },
});
console.log(mode, items[0]?.path);

// @ts-expect-error A task needs a title.
export const wrong = () => client.call('POST /v1/agents/{agent}/tasks', { agent, json: {} });
