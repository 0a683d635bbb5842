import type { InputFormat } from 'mediabunny';
import { SECOND } from '../../platform/clock.ts';
import type { ThreadTask } from '../../platform/threads.ts';
import type { Recording } from '../../platform/transcriber.ts';

export interface Measured {
  format: Recording['format'];
  seconds: number;
}

/**
 * Finds a recording's format and length, or undefined if it holds no sound that can be read. The length comes from
 * the last packet, as a browser's recorder writes none in the header.
 */
export const measuring: ThreadTask<Uint8Array, Measured | undefined> = {
  name: 'measure-recording',
  activity: 'opening the recording',
  deadlineMs: 15 * SECOND,
  async run(bytes) {
    const { BufferSource, FLAC, Input, MP3, MP4, OGG, QTFF, WAVE, WEBM } = await import('mediabunny');
    const formats = new Map<InputFormat, Recording['format']>([
      [OGG, 'ogg'],
      [WEBM, 'webm'],
      [MP4, 'mp4'],
      [QTFF, 'mp4'],
      [WAVE, 'wav'],
      [FLAC, 'flac'],
      [MP3, 'mp3'],
    ]);
    try {
      const input = new Input({ source: new BufferSource(bytes), formats: [...formats.keys()] });
      const [format, track] = [formats.get(await input.getFormat()), await input.getPrimaryAudioTrack()];
      return format && track ? { format, seconds: await track.computeDuration() } : undefined;
    } catch {
      return undefined;
    }
  },
};
