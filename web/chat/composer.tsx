import { useRef, useState } from 'preact/hooks';
import { useAction } from '../core/data.ts';
import { Icon } from '../parts/icon.tsx';
import { Outcome } from '../parts/states.tsx';

const MAX_FILE_BYTES = 32 * 1024 * 1024;
const MAX_ROWS = 6;

/** So that a look at another screen does not cost what was typed. */
const drafts = new Map<string, string>();

interface Props {
  draftKey: string;
  isReplying: boolean;
  onSend(text: string, files: { name: string; bytes: Uint8Array }[]): void;
  onStop: (() => Promise<unknown>) | undefined;
}

export function Composer({ draftKey, isReplying, onSend, onStop }: Props) {
  const [text, setText] = useState(drafts.get(draftKey) ?? '');
  const [files, setFiles] = useState<{ name: string; bytes: Uint8Array }[]>([]);
  const [picker, action] = [useRef<HTMLInputElement>(null), useAction()];
  const isEmpty = text.trim() === '' && files.length === 0;

  const write = (typed: string) => {
    drafts.set(draftKey, typed);
    setText(typed);
  };
  const send = (event: Event) => {
    event.preventDefault();
    if (isEmpty) return;
    onSend(text, files);
    write('');
    setFiles([]);
  };
  const add = async (chosen: File[]) => {
    for (const file of chosen) {
      if (file.size === 0 || file.size > MAX_FILE_BYTES)
        throw new Error(`${file.name} is ${file.size === 0 ? 'empty' : 'over 32 MB'}.`);
      const bytes = new Uint8Array(await file.arrayBuffer());
      setFiles((all) => [...all, { name: file.name, bytes }]);
    }
  };
  const pick = (input: HTMLInputElement) => {
    const chosen = [...(input.files ?? [])];
    input.value = '';
    void action.run(() => add(chosen));
  };
  // On a phone, Enter is the only way to make a new line. In an IME, it picks a word.
  const sendsOn = ({ key, shiftKey, isComposing }: KeyboardEvent) =>
    key === 'Enter' && !shiftKey && !isComposing && matchMedia('(pointer: fine)').matches;

  return (
    <form class="composer" onSubmit={send}>
      <Outcome of={action} />
      {(files.length > 0 || isReplying) && (
        <div class="chips">
          {isReplying && <span class="tag">Replying to its message</span>}
          {files.map((file) => (
            <button
              type="button"
              aria-label={`Remove ${file.name}`}
              onClick={() => setFiles(files.filter((one) => one !== file))}
            >
              {file.name} ×
            </button>
          ))}
        </div>
      )}
      <input ref={picker} type="file" hidden multiple onChange={({ currentTarget }) => pick(currentTarget)} />
      <button type="button" class="round" aria-label="Attach a file" onClick={() => picker.current?.click()}>
        <Icon name="plus" />
      </button>
      <textarea
        aria-label="Message"
        placeholder="Message"
        dir="auto"
        rows={Math.min(MAX_ROWS, text.split('\n').length)}
        value={text}
        onInput={({ currentTarget }) => write(currentTarget.value)}
        onKeyDown={(event) => sendsOn(event) && send(event)}
        onPaste={({ clipboardData }) =>
          clipboardData?.files.length && action.run(() => add([...clipboardData.files]))
        }
      />
      {onStop && (
        <button type="button" class="round" aria-label="Stop" onClick={() => action.run(onStop)}>
          <Icon name="stop" />
        </button>
      )}
      <button type="submit" class="round primary" aria-label="Send" disabled={isEmpty}>
        <Icon name="send" />
      </button>
    </form>
  );
}
