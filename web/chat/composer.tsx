import { useEffect, useRef } from 'preact/hooks';
import { useAction } from '../core/action.ts';
import { Refusal } from '../core/explain.ts';
import { useDraft } from '../core/kept.ts';
import { profile } from '../core/profile.ts';
import { say } from '../core/say.ts';
import { useShared } from '../core/state.ts';
import { Icon } from '../parts/icon.tsx';
import { Outcome } from '../parts/states.tsx';
import type { Draft } from './outbox.ts';
import { canRecord, Recorder } from './recorder.tsx';

const MAX_FILE_BYTES = 32 * 1024 * 1024;
const MAX_ROWS = 6;

interface Props {
  /** The name under which the device keeps what is being written. */
  draft: string;
  onSend(draft: Draft): void;
  onStop: (() => Promise<unknown>) | undefined;
}

/** A chosen file is only a handle, which fails once the file is changed or moved. */
const copyOf = async (file: File) => new File([await file.arrayBuffer()], file.name, { type: file.type });

export function Composer({ draft, onSend, onStop }: Props) {
  const [{ text, files, answers } = { text: '', files: [] }, keep] = useDraft<Draft>(draft);
  const [picker, action] = [useRef<HTMLInputElement>(null), useAction()];
  const box = useRef<HTMLTextAreaElement>(null);
  useEffect(() => answers && box.current?.focus(), [answers?.id]);
  const takesVoice = useShared(profile)?.voice;
  const isEmpty = text.trim() === '' && files.length === 0;

  const change = (changes: (last: Draft) => Partial<Draft>) =>
    keep((last = { text: '', files: [] }) => {
      const next = { ...last, ...changes(last) };
      return next.text === '' && next.files.length === 0 && !next.answers ? undefined : next;
    });
  const send = (event: Event) => {
    event.preventDefault();
    if (isEmpty) return;
    onSend({ text, files, answers });
    keep(() => undefined);
  };
  const add = async (chosen: File[]) => {
    for (const file of chosen) {
      if (file.size === 0 || file.size > MAX_FILE_BYTES)
        throw new Refusal(
          say(file.size === 0 ? 'composer.emptyFile' : 'composer.largeFile', { name: file.name }),
        );
      const copy = await copyOf(file);
      change((last) => ({ files: [...last.files, copy] }));
    }
  };
  const pick = (input: HTMLInputElement) => {
    const chosen = [...(input.files ?? [])];
    input.value = '';
    void action.queue(() => add(chosen));
  };
  // On a phone, Enter is the only way to make a new line. In an IME, it picks a word.
  const sendsOn = ({ key, shiftKey, isComposing }: KeyboardEvent) =>
    key === 'Enter' && !shiftKey && !isComposing && matchMedia('(pointer: fine)').matches;

  return (
    <form class="composer" onSubmit={send}>
      <Outcome of={action} />
      {answers && (
        <div class="answering">
          <span class="quote" dir="auto">
            {answers.text}
          </span>
          <button
            type="button"
            class="plain"
            aria-label={say('composer.noReply')}
            onClick={() => change(() => ({ answers: undefined }))}
          >
            <Icon name="close" />
          </button>
        </div>
      )}
      {files.length > 0 && (
        <div class="chips">
          {files.map((file) => (
            <button
              type="button"
              aria-label={say('composer.remove', { name: file.name })}
              onClick={() => change((last) => ({ files: last.files.filter((one) => one !== file) }))}
            >
              {file.name} ×
            </button>
          ))}
        </div>
      )}
      <input ref={picker} type="file" hidden multiple onChange={({ currentTarget }) => pick(currentTarget)} />
      <button
        type="button"
        class="round"
        aria-label={say('composer.attach')}
        onClick={() => picker.current?.click()}
      >
        <Icon name="plus" />
      </button>
      <textarea
        ref={box}
        aria-label={say('composer.message')}
        placeholder={say('composer.message')}
        dir="auto"
        rows={Math.min(MAX_ROWS, text.split('\n').length)}
        value={text}
        onInput={({ currentTarget }) => change(() => ({ text: currentTarget.value }))}
        onKeyDown={(event) => sendsOn(event) && send(event)}
        onPaste={({ clipboardData }) =>
          clipboardData?.files.length && action.run(() => add([...clipboardData.files]))
        }
      />
      {onStop && (
        <button
          type="button"
          class="round"
          aria-label={say('composer.stop')}
          onClick={() => action.run(onStop)}
        >
          <Icon name="stop" />
        </button>
      )}
      {isEmpty && takesVoice && canRecord() ? (
        <Recorder
          action={action}
          onRecorded={(voice) => {
            onSend({ text: '', files: [], voice, answers });
            keep(() => undefined);
          }}
        />
      ) : (
        <button type="submit" class="round primary" aria-label={say('composer.send')} disabled={isEmpty}>
          <Icon name="send" />
        </button>
      )}
    </form>
  );
}
