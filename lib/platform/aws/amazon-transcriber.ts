import type { TranscribeClientConfig } from '@aws-sdk/client-transcribe';
import { z } from 'zod';
import { pause, SECOND } from '../clock.ts';
import type { Transcriber } from '../transcriber.ts';

/** The price of a minute at the first tier. A job is billed for at least 15 seconds. */
const USUAL_USD = 0.024;
const LEAST_SECONDS = 15;

export const JOB_PREFIX = 'wakeful-';

const Output = z.object({
  results: z.object({ transcripts: z.array(z.object({ transcript: z.string() })) }),
});

/**
 * Amazon Transcribe's batch jobs, which read the recording from our bucket and take every format that phones make. A
 * job is named for its recording, so a second attempt finds the first one's job.
 */
export function amazonTranscriber(
  config: TranscribeClientConfig,
  bucket: string,
  usdAMinute = USUAL_USD,
): Transcriber {
  const open = async () => new (await import('@aws-sdk/client-transcribe')).Transcribe(config);
  let opening: ReturnType<typeof open> | undefined;
  const client = () => (opening ??= open());

  return {
    usdFor: (seconds) => (Math.max(LEAST_SECONDS, seconds) / 60) * usdAMinute,

    async transcribe({ id, key, format }, abortSignal) {
      const [service, named] = [await client(), { TranscriptionJobName: JOB_PREFIX + id }];
      const job = {
        ...named,
        Media: { MediaFileUri: `s3://${bucket}/${key}` },
        MediaFormat: format,
        IdentifyLanguage: true,
      };
      await service.startTranscriptionJob(job, { abortSignal }).catch((error: unknown) => {
        if (!(error instanceof Error && error.name === 'ConflictException')) throw error;
      });

      for (; ; await pause(SECOND, abortSignal)) {
        const { TranscriptionJob: found } = await service.getTranscriptionJob(named, { abortSignal });
        if (found?.TranscriptionJobStatus === 'FAILED') return { kind: 'unreadable' };
        if (found?.TranscriptionJobStatus !== 'COMPLETED') continue;
        const response = await fetch(found.Transcript?.TranscriptFileUri ?? '', { signal: abortSignal });
        const { transcripts } = Output.parse(await response.json()).results;
        return {
          kind: 'heard',
          text: transcripts
            .map(({ transcript }) => transcript)
            .join(' ')
            .trim(),
        };
      }
    },

    async discard(id) {
      await (await client()).deleteTranscriptionJob({ TranscriptionJobName: JOB_PREFIX + id });
    },
  };
}
