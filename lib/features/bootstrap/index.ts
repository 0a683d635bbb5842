import { z } from 'zod';
import { defineFeature } from '../../core/feature.ts';
import { shownFiles } from '../../core/runs/prompt.ts';
import { ownedBy } from '../../core/workspace/owned-by.ts';
import { findStandardFiles, readStandardFiles, standardName } from '../../core/workspace/prompt-files.ts';
import type { Workspace } from '../../core/workspace/workspace.ts';
import { STAND_IN } from '../../model/model.ts';
import { BOOKKEEPING } from '../../platform/record-policies.ts';
import { put, recordType, remove, unchanged } from '../../platform/record-type.ts';

/** BOOTSTRAP.md is deleted after this many turns, even if the model never gets round to it. */
const MAX_TURNS = 10;

/** The conversation that BOOTSTRAP.md is leading. */
const FirstConversation = recordType(
  'bootstrap',
  z.object({ conversation: z.string(), turns: z.number(), identityEtag: z.string() }),
  BOOKKEEPING,
);

const READ_AFTER_A_TURN = ['IDENTITY.md', 'BOOTSTRAP.md'];

const keyOf = (agent: string) => `${ownedBy(agent)}bootstrap`;

/**
 * BOOTSTRAP.md asks the model to delete it. If the model does not, this feature does: once it is empty or
 * IDENTITY.md has been changed, after ten turns, or when another conversation starts.
 */
export default defineFeature({
  name: 'bootstrap',
  records: [FirstConversation],

  async onWake(context) {
    const { user, agent, promptFiles, opening } = context;
    if (!opening || !promptFiles.some(({ name }) => name === 'BOOTSTRAP.md')) return undefined;
    const first = await user.records.get(FirstConversation, keyOf(agent));
    if (!first || first.value.conversation === opening.conversation) return undefined;

    await deleteBootstrap(context.workspace, context.message.id);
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
      readStandardFiles(workspace, READ_AFTER_A_TURN),
    ]);
    const first = stored?.value ?? {
      conversation,
      turns: 0,
      identityEtag: shownAs('IDENTITY.md')?.etag ?? '',
    };
    const [identity, guide] = READ_AFTER_A_TURN.map((name) => files.find((file) => file.name === name));
    const isLeading = guide !== undefined && (guide.problem !== undefined || guide.text.trim() !== '');
    const turns = first.turns + 1;
    if (isLeading && turns < MAX_TURNS && (identity?.etag ?? '') === first.identityEtag) {
      return {
        writes: [put(FirstConversation, keyOf(agent), { ...first, turns }, { expect: unchanged(stored) })],
      };
    }

    await deleteBootstrap(workspace, context.runId);
    return { writes: [remove(keyOf(agent))] };
  },
});

async function deleteBootstrap(workspace: Workspace, runId: string): Promise<void> {
  const entry = (await findStandardFiles(workspace)).get('BOOTSTRAP.md');
  const file = entry && (await workspace.read(entry.key));
  if (file)
    await workspace.delete(file, { author: 'system', operation: `bootstrap-${runId}`, trust: 'trusted' });
}
