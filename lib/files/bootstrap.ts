import { z } from 'zod';
import { STAND_IN } from '../model/model.ts';
import { put, recordType, remove, unchanged } from '../platform/record-type.ts';
import type { Feature, RunContext } from '../runs/feature.ts';
import { shownFiles } from '../runs/prompt.ts';
import { ownedBy } from '../workspace/owned-by.ts';
import { findStandardFiles, standardName } from '../workspace/prompt-files.ts';

/** A model that never gets round to it does not keep the file for ever. */
const MAX_TURNS = 10;

/** The conversation that BOOTSTRAP.md is leading. */
const FirstConversation = recordType(
  'bootstrap',
  z.object({ conversation: z.string(), turns: z.number(), identityEtag: z.string() }),
);

const keyOf = (agent: string) => `${ownedBy(agent)}bootstrap`;

/**
 * BOOTSTRAP.md asks the model to delete it. If the model does not, it goes anyway: once IDENTITY.md has
 * been changed, after ten turns, or when another conversation starts.
 */
export const bootstrap: Feature = {
  name: 'bootstrap',

  async onWake(context) {
    const { user, agent, promptFiles, opensEpoch, conversation } = context;
    if (!opensEpoch || !promptFiles.some(({ name }) => name === 'BOOTSTRAP.md')) return undefined;
    const first = await user.records.get(FirstConversation, keyOf(agent));
    if (!first || first.value.conversation === conversation) return undefined;
    await deleteBootstrap(context);
    return { changedPromptFiles: true, writes: [remove(first.key)] };
  },

  async afterRun(context) {
    const { user, agent, workspace, journal, outcome, conversation, answeredBy } = context;
    // The first conversation is kept for a real model.
    if (answeredBy === STAND_IN) return undefined;
    const shown = [...shownFiles(journal).values()];
    const shownAs = (name: string) => shown.find(({ path }) => standardName(path) === name);
    if (!shownAs('BOOTSTRAP.md') || outcome.status !== 'succeeded' || !conversation) return undefined;

    const [stored, files] = await Promise.all([
      user.records.get(FirstConversation, keyOf(agent)),
      findStandardFiles(workspace),
    ]);
    const first = stored?.value ?? {
      conversation,
      turns: 0,
      identityEtag: shownAs('IDENTITY.md')?.etag ?? '',
    };
    const identity = await workspace.read(files.get('IDENTITY.md')?.key ?? 'IDENTITY.md');
    const turns = first.turns + 1;
    if (files.has('BOOTSTRAP.md') && turns < MAX_TURNS && (identity?.etag ?? '') === first.identityEtag) {
      return {
        writes: [put(FirstConversation, keyOf(agent), { ...first, turns }, { expect: unchanged(stored) })],
      };
    }
    await deleteBootstrap(context);
    return { writes: [remove(keyOf(agent))] };
  },
};

async function deleteBootstrap({ workspace, runId }: RunContext): Promise<void> {
  const entry = (await findStandardFiles(workspace)).get('BOOTSTRAP.md');
  const file = entry && (await workspace.read(entry.key));
  if (file)
    await workspace.delete(file, { author: 'system', operation: `bootstrap-${runId}`, trust: 'trusted' });
}
