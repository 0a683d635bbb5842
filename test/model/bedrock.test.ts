import { EventStreamCodec } from '@smithy/eventstream-codec';
import { expect, onTestFinished, test, vi } from 'vitest';
import { bedrockModel } from '../../lib/model/bedrock.ts';
import { serve } from '../support/loopback.ts';

const codec = new EventStreamCodec(
  (bytes) => Buffer.from(bytes).toString(),
  (text) => Buffer.from(text),
);

const refusing = (status, message) => (response) =>
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify({ message }));

const inStream = (exception, message) => (response) => {
  const headers = {
    ':message-type': { type: 'string', value: 'exception' },
    ':exception-type': { type: 'string', value: exception },
  };
  response.writeHead(200, { 'content-type': 'application/vnd.amazon.eventstream' });
  response.end(codec.encode({ headers, body: Buffer.from(JSON.stringify({ message })) }));
};

test.each([
  ['too_long', refusing(400, 'Input is too long for requested model.')],
  ['rejected', inStream('validationException', 'The request is not valid.')],
  ['rate_limited', inStream('throttlingException', 'Too many tokens.')],
  ['passing', inStream('internalServerException', 'Try again.')],
])("Bedrock's own errors are told apart: %s", async (kind, answer) => {
  vi.stubEnv('ANTHROPIC_BEDROCK_BASE_URL', await serve((_, response) => answer(response)));
  onTestFinished(() => void vi.unstubAllEnvs());
  const request = { model: 'claude', maxTokens: 10, system: [], tools: [], messages: [] };

  const result = await bedrockModel('')(request, { signal: new AbortController().signal, onText() {} });

  expect(result.error.kind).toBe(kind);
});
