import { z } from 'zod';
import { whileFree } from '../../core/accounts/agents.ts';
import { copyToSend, isCopyOf } from '../../core/attachments/sent-copies.ts';
import { READS_FILES } from '../../core/gate/file-needs.ts';
import { post } from '../../core/outbox/outbox.ts';
import { isReplyDelivered } from '../../core/outbox/run-message.ts';
import { hashOf } from '../../core/runs/attachments.ts';
import type { EndContext } from '../../core/runs/contexts.ts';
import { catchUpHandoff } from '../../core/runs/handoff-requests.ts';
import { defineTool, refusal } from '../../core/runs/tool.ts';
import { Workspace } from '../../core/workspace/workspace.ts';
import type { Write } from '../../platform/record-type.ts';
import { pathInWords } from './in-words.ts';
import { resolvePath, ToolPath } from './tool-path.ts';

const MAX_FILES_IN_A_TURN = 20;

export const attach = defineTool({
  name: 'attach',
  description: 'Send the user a workspace file with your reply or next message call.',
  input: z.object({ path: ToolPath }),
  effect: 'write',
  profile: 'messaging',
  output: 'trusted',
  needs: async () => [READS_FILES],
  inWords: pathInWords('file.attach'),

  async run({ path: given }, { user, workspace, origin, kind, runId, operation, files }) {
    const path = await resolvePath(workspace, given);
    await catchUpHandoff(workspace, path);
    const file = await workspace.read(path);
    if (!file) return refusal(`There is no file ${path}. Use ls to see what there is.`);
    if (file.body.length === 0) return refusal(`${path} is empty, so it was not attached.`);

    const sha256 = hashOf(file.body);
    if ([...files.sent, ...files.waiting].some((one) => isCopyOf(path, one) && one.sha256 === sha256))
      return { content: `${path} has been attached already.` };
    // A file that is corrected and attached again goes once, as corrected.
    const others = files.waiting.filter((one) => !isCopyOf(path, one));
    if (files.sent.length + others.length >= MAX_FILES_IN_A_TURN)
      return refusal(`A turn may send ${MAX_FILES_IN_A_TURN} files. ${path} was not attached.`);

    return {
      async perform() {
        // A message's files are fetched from the agent in whose conversation it is.
        const { agent } = origin.replyTo;
        await whileFree(user, agent);
        const copy = await copyToSend(new Workspace(user, agent), file, {
          author: `run:${runId}`,
          operation,
        });
        const isReplyRead = !kind.background || kind.delivers;
        const when = isReplyRead ? 'your reply' : 'your next message, or by itself when you finish';
        return {
          content: `Attached ${path} as it is now. It goes with ${when}.`,
          files: { ...files, waiting: [...others, copy] },
        };
      },
    };
  },

  // Making the copy is safe to repeat.
  recover: async () => undefined,
});

/** The writes that send what a background run attached, and no message took with it. */
export function sendLeftoverFiles(context: EndContext): Write[] {
  const { user, kind, origin, files, trust, runId, words, messaged: followsMessage } = context;
  if (!kind.background || files.length === 0 || isReplyDelivered(context)) return [];
  // Files that follow a message are part of it, and do not count against the daily cap again.
  const about = { runId, scheduleId: origin.schedule, wanted: origin.sends === 'wanted' };
  return [
    post(user, {
      ...origin.replyTo,
      ...about,
      kind: followsMessage ? 'result' : 'message',
      text: words.say(followsMessage ? 'files.after_message' : 'files.alone', { count: files.length }),
      files,
      trust,
    }),
  ];
}
