import { buffer } from 'node:stream/consumers';
import { serve } from './loopback.ts';

/** A WAV file of this length, with a tone in it. */
export function recording(seconds, rate = 8000) {
  const samples = Buffer.from(
    Array.from({ length: seconds * rate }, (_, index) => 128 + 60 * Math.sin(index / 3)),
  );
  const header = Buffer.from('RIFF....WAVEfmt \x10\0\0\0\x01\0\x01\0........\x01\0\x08\0data....', 'latin1');
  for (const [at, value] of [
    [4, 36 + samples.length],
    [24, rate],
    [28, rate],
    [40, samples.length],
  ])
    header.writeUInt32LE(value, at);
  return Buffer.concat([header, samples]);
}

/** OpenAI's transcription API on loopback. `answers` has the next ones: a text, a status, or a whole body. */
export async function startTranscriber(otherwise = 'Buy oat milk') {
  const service = { requests: [], answers: [] };
  const url = await serve(async (request, response) => {
    const form = Object.fromEntries(
      await new Response(await buffer(request), { headers: request.headers }).formData(),
    );
    service.requests.push({ ...form, path: request.url, authorization: request.headers.authorization });
    const answer = await (service.answers.shift() ?? otherwise);
    if (typeof answer === 'number') return response.writeHead(answer).end('{}');
    return response.end(JSON.stringify(typeof answer === 'string' ? { text: answer } : answer));
  });
  return Object.assign(service, { env: { WAKEFUL_TRANSCRIBE_URL: `${url}/v1` } });
}
