// Stands in for Lambda's Node runtime: loads one bundle, and answers each event sent by the parent process.
import { Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { pathToFileURL } from 'node:url';

const STREAMING = Symbol('streaming');

globalThis.awslambda = {
  streamifyResponse: (handler) => Object.assign(handler, { [STREAMING]: true }),
  HttpResponseStream: {
    from(stream, metadata) {
      stream.write(Buffer.concat([Buffer.from(JSON.stringify(metadata)), Buffer.alloc(8)]));
      return stream;
    },
  },
};

/** A test's simulated time, if it has one. */
let simulated;
const realNow = Date.now;
globalThis.Date = new Proxy(Date, {
  construct: (Real, args, target) => Reflect.construct(Real, args.length > 0 ? args : [Date.now()], target),
});
Date.now = () => simulated ?? realNow();

const loadedFrom = performance.now();
const loading = import(pathToFileURL(process.argv[2]).href).then((module) => ({
  ...module,
  loadMs: performance.now() - loadedFrom,
}));

async function invoke(handler, event, timeoutMs) {
  const deadline = realNow() + timeoutMs;
  const context = { awsRequestId: crypto.randomUUID(), getRemainingTimeInMillis: () => deadline - realNow() };
  if (!handler[STREAMING]) return handler(event, context);
  const stream = new Writable({
    write: (chunk, _encoding, done) => process.send({ chunk: chunk.toString('base64') }, done),
  });
  await handler(event, stream, context);
  return finished(stream);
}

process.on('disconnect', () => process.exit());
process.on('message', async ({ event, timeoutMs, now }) => {
  const { handler, loadMs } = await loading;
  const started = performance.now();
  simulated = now ?? undefined;
  const outcome = await invoke(handler, event, timeoutMs).then(
    (result) => ({ result }),
    (error) => ({ error: error.stack }),
  );
  process.send({ ...outcome, loadMs, ms: performance.now() - started });
});
