import { S3 } from '@aws-sdk/client-s3';
import { EventStreamCodec } from '@smithy/eventstream-codec';
import { decodeJwt } from 'jose';
import { vectorOf } from '../support/bag-of-words.ts';
import { API_KEY } from '../support/model-server.ts';
import { reranked } from '../support/rerankers.ts';
import { microvmOperation } from './microvms.ts';

const json = (value) => ({
  status: 200,
  headers: { 'content-type': 'application/json' },
  body: JSON.stringify(value),
});
const codec = new EventStreamCodec(
  (bytes) => Buffer.from(bytes).toString(),
  (text) => Buffer.from(text),
);

/** What moto lacks, or does in a way that would lead off this machine. */
export function standIns({ stack, issuer, model, embedded, microvms }) {
  return {
    cloudformation() {
      const outputs = Object.entries(stack.outputs).map(
        ([key, value]) => `<member><OutputKey>${key}</OutputKey><OutputValue>${value}</OutputValue></member>`,
      );
      const result = `<Stacks><member><Outputs>${outputs.join('')}</Outputs></member></Stacks>`;
      return {
        status: 200,
        body: `<DescribeStacksResponse><DescribeStacksResult>${result}</DescribeStacksResult></DescribeStacksResponse>`,
      };
    },

    /** The account has a new one's quota. */
    lambda: (call) =>
      microvmOperation(call)
        ? microvms.answer(call)
        : json({
            Environment: { Variables: stack.variables },
            AccountLimit: { UnreservedConcurrentExecutions: 10 },
          }),

    /** moto's tokens name Amazon as their issuer, so they are signed again. */
    async 'cognito-idp'({ operation }, forward) {
      const response = await forward();
      if (operation !== 'InitiateAuth' || response.status !== 200) return response;
      const { sub, client_id } = decodeJwt(JSON.parse(response.body).AuthenticationResult.AccessToken);
      return json({ AuthenticationResult: { AccessToken: await issuer.token({ sub, client_id }) } });
    },

    /** A job hears how long its recording is. `stack.transcriptions` has the jobs that have not been deleted. */
    async transcribe({ operation, input: { TranscriptionJobName: name, Media } }) {
      const jobs = stack.transcriptions;
      if (operation === 'DeleteTranscriptionJob') return jobs.delete(name) && json({});
      if (Media && jobs.has(name)) return { ...json({ __type: 'ConflictException' }), status: 400 };
      if (Media) {
        const [, Bucket, Key] = /^s3:\/\/([^/]+)\/(.*)/.exec(Media.MediaFileUri);
        jobs.set(name, `I heard ${(await new S3().headObject({ Bucket, Key })).ContentLength} bytes`);
      }
      const TranscriptFileUri = `data:,${JSON.stringify({ results: { transcripts: [{ transcript: jobs.get(name) }] } })}`;
      return json({
        TranscriptionJob: {
          TranscriptionJobStatus: Media ? 'IN_PROGRESS' : 'COMPLETED',
          Transcript: { TranscriptFileUri },
        },
      });
    },

    bedrock({ url, input }) {
      const path = decodeURIComponent(url.pathname);
      if (path.endsWith('stream')) return claude(model, path.split('/')[2], input);
      embedded.push({ path, ...input });
      if (path.includes('.rerank-')) return json(reranked(input));
      const { texts, output_dimension, inputText, dimensions } = input;
      return json(
        texts
          ? { embeddings: { float: texts.map((text) => vectorOf(text, output_dimension)) } }
          : { embedding: vectorOf(inputText, dimensions) },
      );
    },
  };
}

/** The scripted model's answer, in Bedrock's framing. */
async function claude({ url }, model, { anthropic_version, ...request }) {
  const headers = { authorization: `Bearer ${API_KEY}`, 'anthropic-version': anthropic_version };
  const answer = await fetch(`${url}/v1/messages`, {
    method: 'POST',
    headers,
    body: JSON.stringify({ ...request, model, stream: true }),
  });
  const header = (value) => ({ type: 'string', value });
  const frames = [...(await answer.text()).matchAll(/^data: (.*)$/gm)].map(([, data]) =>
    codec.encode({
      headers: { ':message-type': header('event'), ':event-type': header('chunk') },
      body: Buffer.from(JSON.stringify({ bytes: Buffer.from(data).toString('base64') })),
    }),
  );
  return {
    status: answer.status,
    headers: { 'content-type': 'application/vnd.amazon.eventstream' },
    body: Buffer.concat(frames),
  };
}
