import type { Readable, Writable } from 'node:stream';

const PREFIX_BYTES = 8;
const MAX_FRAME_BYTES = 80 * 1024 * 1024;
const EMPTY = Buffer.alloc(0);

export interface Frame<Message> {
  message: Message;
  body: Buffer;
}

/** A frame is two lengths, a message in JSON, and a body. This resolves once the stream has taken it. */
export function writeFrame(stream: Writable, message: object, body: Uint8Array = EMPTY): Promise<void> {
  const json = Buffer.from(JSON.stringify(message));
  const prefix = Buffer.alloc(PREFIX_BYTES);
  prefix.writeUInt32BE(json.length, 0);
  prefix.writeUInt32BE(body.length, 4);
  return new Promise((resolve, reject) => {
    // A stream that is destroyed may never call back for a write that was under way.
    const closed = () => reject(new Error('The connection has ended.'));
    stream.once('close', closed).write(Buffer.concat([prefix, json, body]), (error) => {
      stream.off('close', closed);
      return error ? reject(error) : resolve();
    });
  });
}

/** Reads one frame and nothing past it, so that the stream can change hands. Its message is still JSON. */
export async function readFrame(stream: Readable): Promise<Frame<string>> {
  const prefix = await readExactly(stream, PREFIX_BYTES);
  const [jsonBytes, bodyBytes] = [prefix.readUInt32BE(0), prefix.readUInt32BE(4)];
  if (jsonBytes + bodyBytes > MAX_FRAME_BYTES) throw new RangeError('A frame is too large.');
  const rest = await readExactly(stream, jsonBytes + bodyBytes);
  return { message: rest.toString('utf8', 0, jsonBytes), body: rest.subarray(jsonBytes) };
}

/** It takes what has come before it waits, because a stream that holds anything is `readable` again at once. */
async function readExactly(stream: Readable, size: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  for (let left = size; left > 0; ) {
    const chunk: Buffer | null = stream.read(Math.min(left, stream.readableLength || 1));
    if (chunk) {
      chunks.push(chunk);
      left -= chunk.length;
    } else if (stream.readable) await untilReadable(stream);
    else throw new Error('The connection has ended.');
  }
  return Buffer.concat(chunks);
}

function untilReadable(stream: Readable): Promise<void> {
  return new Promise((resolve) => {
    const wake = () => {
      stream.off('readable', wake).off('close', wake).off('end', wake);
      resolve();
    };
    stream.on('readable', wake).on('close', wake).on('end', wake);
  });
}
