import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { SecretsManager } from '@aws-sdk/client-secrets-manager';
import { expect, inject, test } from 'vitest';
import { pairIn, SERVICES, startService } from '../channels/services.ts';
import { synthesize } from '../rehearsal/template.ts';
import { folderWith } from '../support/command-client.ts';
import { deploy } from '../support/deployment.ts';
import { tempFolder } from '../support/folders.ts';
import { echo } from '../support/scripts.ts';
import { recording } from '../support/speech.ts';

test("each service's webhook runs through the bundles, and Amazon Transcribe hears its voice notes", async () => {
  const chats = await Promise.all(Object.keys(SERVICES).map(startService));
  const [manager, secrets] = [new SecretsManager({ endpoint: inject('moto') }), {}];
  for (const [name, SecretString] of chats.flatMap((chat) => Object.entries(chat.secrets)))
    secrets[name] = (await manager.createSecret({ Name: randomUUID(), SecretString })).ARN;
  const variables = Object.assign({}, ...chats.map((chat) => chat.variables));
  const settings = join(
    folderWith({ 'chats.json': { secrets, variables, transcriber: { kind: 'amazon' } } }),
    'chats.json',
  );
  const stack = await deploy(
    { WAKEFUL_EMBEDDINGS: 'off', WAKEFUL_RETRY_BASE_MS: '1' },
    { from: await synthesize(tempFolder(), { settings }) },
  );
  stack.model.otherwise = echo;
  const alice = await stack.user('alice');
  const bytes = recording(1);
  // The answer to the first job's start is lost, so it is started again under the same name.
  const faults = ['lose'];
  stack.services.fault = ({ operation }) => operation === 'StartTranscriptionJob' && faults.shift();

  for (const chat of chats) {
    await pairIn({ fetch: stack.fetcher, idle: () => stack.poller.idle() }, chat, alice);
    const message = chat.said('Hello');
    await chat.deliver(message, message);
    await chat.say(undefined, { file: { kind: 'voice', bytes } });

    const heard = `I heard ${bytes.length} bytes`;
    expect(chat.news(), chat.name).toEqual(['Re: Hello', `🎙 ${heard}`, `Re: ${heard}`]);
    expect((await chat.post(message, { key: 'guess' })).status).toBe(401);
  }
  expect(stack.transcriptions.size).toBe(0);
  expect(stack.logs.filter(({ level }) => level === 'error')).toEqual([]);
});
