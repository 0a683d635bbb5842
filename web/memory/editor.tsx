import { applyPatch, createPatch } from 'diff';
import { useState } from 'preact/hooks';
import { ApiError } from '../../lib/client/index.ts';
import { submitted, useAction } from '../core/data.ts';
import { Diff } from '../parts/diff.tsx';
import { Outcome } from '../parts/states.tsx';
import { type Opened, openFile, saveFile } from './text-file.ts';

interface Edit {
  /** What it began from. */
  base: Opened;
  text: string;
}

/** So that a look at another screen does not cost what was typed. */
const edits = new Map<string, Edit>();
export const unsavedEdit = (agent: string, path: string) => edits.get(`${agent}/${path}`);

export function Editor({
  agent,
  path,
  file,
  onClose,
}: {
  agent: string;
  path: string;
  file: Opened;
  onClose(): void;
}) {
  const [edit, setEdit] = useState(unsavedEdit(agent, path) ?? { base: file, text: file.text ?? '' });
  const [theirs, setTheirs] = useState<Opened>();
  const action = useAction();

  const type = (text: string) => {
    edits.set(`${agent}/${path}`, { ...edit, text });
    setEdit({ ...edit, text });
  };
  const close = () => {
    edits.delete(`${agent}/${path}`);
    onClose();
  };
  const save = (text: string, base: Opened) =>
    action.run(() =>
      saveFile(agent, path, text, base).then(close, async (error: unknown) => {
        if (!(error instanceof ApiError) || error.status !== 412) throw error;
        const current = await openFile(agent, path);
        // It was our own write, whose answer was lost.
        if (current.text === text) close();
        else setTheirs(current);
      }),
    );
  return (
    <form class="editor" onSubmit={submitted(() => save(edit.text, edit.base))}>
      {theirs && (
        <Conflict edit={edit} theirs={theirs} onSave={(text) => save(text, theirs)} onDrop={close} />
      )}
      <textarea
        aria-label={`The text of ${path}`}
        value={edit.text}
        onInput={({ currentTarget }) => type(currentTarget.value)}
      />
      <div class="row">
        <button type="submit" class="primary" disabled={action.isBusy || theirs !== undefined}>
          Save
        </button>
        <button type="button" onClick={close}>
          Cancel
        </button>
      </div>
      <Outcome of={action} />
    </form>
  );
}

function Conflict({
  edit,
  theirs,
  onSave,
  onDrop,
}: {
  edit: Edit;
  theirs: Opened;
  onSave(text: string): void;
  onDrop(): void;
}) {
  const changeTo = (text = '', context: number) =>
    createPatch('', edit.base.text ?? '', text, '', '', { context });
  const merged = applyPatch(theirs.text ?? '', changeTo(edit.text, 1));
  return (
    <div class="card approval" role="alert">
      <strong>This file changed while you were editing</strong>
      <Diff text={changeTo(theirs.text, 2).split('\n').slice(4).join('\n')} />
      <div class="row tight">
        {merged !== false && (
          <button type="button" class="primary" onClick={() => onSave(merged)}>
            Keep both
          </button>
        )}
        <button type="button" onClick={() => onSave(edit.text)}>
          Keep only mine
        </button>
        <button type="button" onClick={onDrop}>
          Drop mine
        </button>
      </div>
    </div>
  );
}
