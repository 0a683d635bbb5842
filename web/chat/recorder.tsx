import { useEffect, useState } from 'preact/hooks';
import type { Action } from '../core/action.ts';
import { Refusal } from '../core/explain.ts';
import { say } from '../core/say.ts';
import { Icon } from '../parts/icon.tsx';

/** The server takes ten minutes. */
const MAX_SECONDS = 595;

interface Recording {
  recorder: MediaRecorder;
  startedAt: number;
  /** Gives the recording once the recorder has stopped. */
  file: Promise<File>;
}

export const canRecord = () => 'MediaRecorder' in window && 'mediaDevices' in navigator;

async function record(): Promise<Recording> {
  const stream = await navigator.mediaDevices
    .getUserMedia({ audio: true })
    .catch(() => Promise.reject(new Refusal(say('voice.refused'))));
  const recorder = new MediaRecorder(stream, { audioBitsPerSecond: 32_000 });
  const file = new Promise<File>((resolve) => {
    recorder.ondataavailable = ({ data }) => {
      for (const track of stream.getTracks()) track.stop();
      resolve(
        new File([data], `${say('voice.note')}.${/mp4|ogg/.exec(data.type)?.[0] ?? 'webm'}`, {
          type: data.type,
        }),
      );
    };
  });
  recorder.start();
  return { recorder, startedAt: Date.now(), file };
}

/** The microphone button. While it records, it shows the time and takes the place of the box. */
export function Recorder({ action, onRecorded }: { action: Action; onRecorded(file: File): void }) {
  const [recording, setRecording] = useState<Recording>();
  const [seconds, setSeconds] = useState(0);
  useEffect(() => {
    if (!recording) return undefined;
    const timer = setInterval(() => {
      const passed = Math.min(MAX_SECONDS, Math.floor((Date.now() - recording.startedAt) / 1000));
      if (passed === MAX_SECONDS) recording.recorder.stop();
      setSeconds(passed);
    }, 250);
    return () => {
      clearInterval(timer);
      recording.recorder.stop();
      setSeconds(0);
    };
  }, [recording]);

  if (!recording)
    return (
      <button
        type="button"
        class="round primary"
        aria-label={say('voice.record')}
        disabled={action.isBusy}
        onClick={() => action.run(() => record().then(setRecording))}
      >
        <Icon name="microphone" />
      </button>
    );

  const send = async () => {
    recording.recorder.stop();
    setRecording(undefined);
    const file = await recording.file;
    if (file.size === 0) throw new Refusal(say('voice.tooShort'));
    onRecorded(file);
  };
  return (
    <div class="recording">
      <button
        type="button"
        class="round"
        aria-label={say('common.discard')}
        onClick={() => setRecording(undefined)}
      >
        <Icon name="close" />
      </button>
      <span role="timer">
        {say('voice.recording', {
          time: `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`,
        })}
      </span>
      <button
        type="button"
        class="round primary"
        aria-label={say('composer.send')}
        onClick={() => action.run(send)}
      >
        <Icon name="send" />
      </button>
    </div>
  );
}
