import { ApiError } from '../../lib/client/index.ts';
import { kept, useDraft } from '../core/kept.ts';
import { merge } from './merge.ts';
import { type Base, type Opened, openFile } from './text-file.ts';

export interface Edit {
  /** What it began from. */
  base: Base;
  text: string;
}

const editName = (agent: string, path: string) => `${agent}/note/${path}`;

/** A note is open in the editor for as long as the device keeps an edit of it. */
export const useEdit = (agent: string, path: string) => useDraft<Edit>(editName(agent, path));

export function startEditing(agent: string, path: string, { bytes: _, ...base }: Opened): void {
  kept.set(`draft/${editName(agent, path)}`, { base, text: base.text ?? '' } satisfies Edit);
}

/** The file as the server now has it. One that is gone has no etag. */
export async function currentOf(agent: string, path: string, before: Base): Promise<Base> {
  try {
    const { bytes: _, ...base } = await openFile(agent, path);
    return base;
  } catch (error) {
    if (error instanceof ApiError && error.status === 404) return { ...before, etag: '', text: '' };
    throw error;
  }
}

/** An edit holds a whole note. After a forget, only the user's own changes are kept, on top of what is left of that. */
export async function rebaseEdits(agent: string): Promise<void> {
  const prefix = `draft/${editName(agent, '')}`;
  for (const name of kept.names(prefix)) {
    const { base: before } = kept.get<Edit>(name) ?? {};
    const base = before && (await currentOf(agent, name.slice(prefix.length), before));
    const edit = kept.get<Edit>(name);
    if (!edit || !base || base.etag === edit.base.etag) continue;
    const merged = base.etag ? merge(edit.base.text ?? '', edit.text, base.text ?? '') : undefined;
    kept.set(name, merged && merged.text !== base.text ? { base, text: merged.text } : undefined);
  }
}
