export interface Recording {
  /** The same for each attempt at one recording. */
  id: string;
  body: Buffer;
  format: 'ogg' | 'webm' | 'mp4' | 'mp3' | 'wav' | 'flac';
  /** The key of the blob that holds the same bytes. */
  key: string;
}

export type Transcript =
  /** The text is empty if nothing was said. */
  | { kind: 'heard'; text: string }
  /** The service cannot read the recording. */
  | { kind: 'unreadable' };

/** Turns speech into text. */
export interface Transcriber {
  usdFor(seconds: number): number;
  /** Throws if the service fails, or refuses our key. */
  transcribe(recording: Recording, signal: AbortSignal): Promise<Transcript>;
  /** Erases the service's own copy of a transcript, if it keeps one. */
  discard?(id: string): Promise<void>;
}
