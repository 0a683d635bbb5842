import { structuredPatch } from 'diff';
import { useMemo, useState } from 'preact/hooks';
import { ApiError } from '../../lib/client/index.ts';
import { useAction } from '../core/action.ts';
import { say } from '../core/say.ts';
import { Diff } from '../parts/diff.tsx';
import { submitted } from '../parts/form.tsx';
import { confirm } from '../parts/sheet.tsx';
import { SaveOrCancel } from '../parts/states.tsx';
import { currentOf, type Edit, useEdit } from './edits.ts';
import { merge } from './merge.ts';
import { type Base, saveFile } from './text-file.ts';

const DIFF_MS = 1000;

export function Editor({
  agent,
  path,
  edit,
  onSaved,
}: {
  agent: string;
  path: string;
  edit: Edit;
  onSaved(): void;
}) {
  const [[, change], [theirs, setTheirs], action] = [useEdit(agent, path), useState<Base>(), useAction()];
  const close = () => {
    change(() => undefined);
    onSaved();
  };
  const cancel = async () => {
    if (edit.text === edit.base.text || (await confirm(say('editor.askDiscard'), say('common.discard'))))
      close();
  };
  const save = (text: string, base: Base) =>
    action.run(() =>
      saveFile(agent, path, text, base).then(close, async (error: unknown) => {
        if (!(error instanceof ApiError) || error.status !== 412) throw error;
        const current = await currentOf(agent, path, edit.base);
        // It was our own write, whose answer was lost.
        if (current.text === text) close();
        else setTheirs(current);
      }),
    );
  const goOnFrom = (text: string, base: Base) => {
    change(() => ({ base, text }));
    setTheirs(undefined);
  };
  return (
    <form class="editor" onSubmit={submitted(() => save(edit.text, edit.base))}>
      {theirs && (
        <Conflict
          edit={edit}
          theirs={theirs}
          onSave={(text) => save(text, theirs)}
          onEdit={(text) => goOnFrom(text, theirs)}
        />
      )}
      <textarea
        aria-label={say('editor.text', { path })}
        dir="auto"
        value={edit.text}
        readOnly={action.isBusy}
        onInput={({ currentTarget }) => change(() => ({ ...edit, text: currentTarget.value }))}
      />
      <SaveOrCancel action={{ ...action, isBusy: action.isBusy || theirs !== undefined }} onCancel={cancel} />
    </form>
  );
}

interface ConflictProps {
  edit: Edit;
  theirs: Base;
  onSave(text: string): void;
  onEdit(text: string): void;
}

function changesIn(before: string, after: string): string {
  const { hunks = [] } =
    structuredPatch('', '', before, after, '', '', { context: 8, timeout: DIFF_MS }) ?? {};
  return hunks.map(({ lines }) => lines.filter((line) => !line.startsWith('\\')).join('\n')).join('\n…\n');
}

/** Shows the note as it would be with both changes, before anything is saved. */
function Conflict({ edit: { base, text }, theirs, onSave, onEdit }: ConflictProps) {
  const merged = useMemo(
    () => (theirs.etag ? merge(base.text ?? '', text, theirs.text ?? '') : undefined),
    [text, theirs],
  );
  const shown = useMemo(
    () =>
      merged ? changesIn(theirs.text ?? '', merged.text) : changesIn(base.text ?? '', theirs.text ?? ''),
    [merged, theirs],
  );
  const hint = !theirs.etag
    ? 'editor.deleted'
    : !merged
      ? 'editor.theirs'
      : merged.clashes > 0
        ? 'editor.clashes'
        : 'editor.merged';
  return (
    <div class="card approval" role="alert">
      <strong>{say('editor.changed')}</strong>
      <p>{say(hint)}</p>
      {theirs.etag && <Diff text={shown} />}
      <div class="row tight">
        {merged?.clashes === 0 && (
          <button type="button" class="primary" onClick={() => onSave(merged.text)}>
            {say('editor.keepBoth')}
          </button>
        )}
        {merged && (
          <button
            type="button"
            class={merged.clashes > 0 ? 'primary' : ''}
            onClick={() => onEdit(merged.text)}
          >
            {say('editor.editMerged')}
          </button>
        )}
        <button type="button" onClick={() => onSave(text)}>
          {say('editor.keepMine')}
        </button>
      </div>
    </div>
  );
}
