import { z } from 'zod';
import { endpointTranscriber } from './endpoint-transcriber.ts';
import { type Environment, readEnvironment } from './environment.ts';
import { Fault } from './fault.ts';
import type { Secrets } from './platform.ts';
import type { Transcriber } from './transcriber.ts';

const TranscriberVariables = z.object({
  WAKEFUL_TRANSCRIBE: z.enum(['endpoint', 'amazon', 'off']).optional(),
  WAKEFUL_TRANSCRIBE_URL: z.url().optional(),
  WAKEFUL_TRANSCRIBE_MODEL: z.string().default('whisper-1'),
  WAKEFUL_TRANSCRIBE_USD: z.coerce.number().nonnegative().optional(),
});

/** The transcriber that the environment asks for. Only AWS has one of its own. */
export function chooseTranscriber(
  environment: Environment,
  secrets: Secrets,
  amazon?: (usdAMinute: number | undefined) => Transcriber,
): Transcriber | undefined {
  const {
    WAKEFUL_TRANSCRIBE_URL: url,
    WAKEFUL_TRANSCRIBE: kind = url ? 'endpoint' : 'off',
    WAKEFUL_TRANSCRIBE_MODEL: model,
    WAKEFUL_TRANSCRIBE_USD: usdAMinute,
  } = readEnvironment(TranscriberVariables, environment);

  if (kind === 'off') return undefined;
  if (kind === 'amazon' && amazon) return amazon(usdAMinute);
  if (kind === 'endpoint' && url) return endpointTranscriber({ url, model, usdAMinute }, secrets);
  const lack = kind === 'amazon' ? 'works only on AWS' : 'needs WAKEFUL_TRANSCRIBE_URL';
  throw new Fault('invalid_settings', `WAKEFUL_TRANSCRIBE=${kind} ${lack}.`);
}
