import { z } from 'zod';
import { isOnThisMachine } from './addresses.ts';
import type { Secret, Secrets } from './platform.ts';
import type { Transcriber } from './transcriber.ts';

const TRANSCRIBE_KEY: Secret = {
  variable: 'WAKEFUL_TRANSCRIBE_API_KEY',
  idVariable: 'WAKEFUL_TRANSCRIBE_KEY_SECRET',
};

/** OpenAI's price for a minute of Whisper. */
const USUAL_USD = 0.006;

/** Whisper makes up a few words for silence, and then reports that it is this sure that nobody spoke. */
const SURELY_SILENT = 0.8;

const Answer = z.object({
  text: z.string(),
  segments: z.array(z.object({ no_speech_prob: z.number().nullish() })).nullish(),
});

/** A transcriber for any endpoint that speaks OpenAI's transcription API. `url` ends before `/audio/transcriptions`. */
export function endpointTranscriber(
  {
    url,
    model,
    usdAMinute = isOnThisMachine(url) ? 0 : USUAL_USD,
  }: { url: string; model: string; usdAMinute?: number },
  secrets: Secrets,
): Transcriber {
  return {
    usdFor: (seconds) => (seconds / 60) * usdAMinute,

    async transcribe({ body, format }, signal) {
      const key = await secrets.get(TRANSCRIBE_KEY);
      const ask = (responseFormat: string) => {
        const form = new FormData();
        form.set('model', model);
        form.set('response_format', responseFormat);
        form.set('file', new Blob([new Uint8Array(body)]), `voice.${format}`);
        const headers = key ? { authorization: `Bearer ${key}` } : undefined;
        const address = `${url.replace(/\/(audio\/transcriptions\/?)?$/, '')}/audio/transcriptions`;
        return fetch(address, { method: 'POST', headers, body: form, signal });
      };

      let response = await ask('verbose_json');
      // Only Whisper has the verbose form. OpenAI's other models refuse it.
      if (response.status === 400) {
        await response.body?.cancel();
        response = await ask('json');
      }
      const answer = Answer.safeParse(await response.json().catch(() => undefined)).data;
      if ([400, 413, 415, 422].includes(response.status)) return { kind: 'unreadable' };
      if (!answer) throw new Error(`The transcription endpoint answered ${response.status}, with no text.`);

      const odds = (answer.segments ?? []).map(({ no_speech_prob }) => no_speech_prob ?? 0);
      const isSilent = odds.length > 0 && odds.every((one) => one >= SURELY_SILENT);
      return { kind: 'heard', text: isSilent ? '' : answer.text.trim() };
    },
  };
}
