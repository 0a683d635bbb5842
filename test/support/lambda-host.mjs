// Stands in for Lambda's Node runtime: loads one bundle, and answers each event sent by the parent process.
import { Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { pathToFileURL } from 'node:url';

const STREAMING = Symbol('streaming');

globalThis.awslambda = {
  streamifyResponse: (handler) => Object.assign(handler, { [STREAMING]: true }),
  HttpResponseStream: {
    from(stream, metadata) {
      stream.write(JSON.stringify(metadata));
      stream.write(Buffer.alloc(8));
      return stream;
    },
  },
};

const loading = import(pathToFileURL(process.argv[2]).href);

async function invoke(event, timeoutMs) {
  const { handler } = await loading;
  const deadline = Date.now() + timeoutMs;
  const context = {
    awsRequestId: crypto.randomUUID(),
    getRemainingTimeInMillis: () => deadline - Date.now(),
  };
  if (!handler[STREAMING]) return handler(event, context);
  const chunks = [];
  const stream = new Writable({
    write(chunk, _encoding, done) {
      chunks.push(chunk);
      done();
    },
  });
  await handler(event, stream, context);
  await finished(stream);
  return Buffer.concat(chunks).toString('base64');
}

process.on('message', ({ id, event, timeoutMs }) =>
  invoke(event, timeoutMs).then(
    (result) => process.send({ id, result }),
    (error) => process.send({ id, error: error.stack }),
  ),
);
