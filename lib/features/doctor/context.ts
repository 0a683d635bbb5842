import { z } from 'zod';
import { type Agent, listAgents, requireAgent } from '../../core/accounts/agents.ts';
import { readPlan } from '../../core/accounts/plans.ts';
import { readProfile } from '../../core/accounts/profile.ts';
import { permissionsBriefing } from '../../core/gate/briefing.ts';
import { type Behaviour, toolsIn } from '../../core/runs/behaviour.ts';
import { describeSections, standingIn } from '../../core/runs/briefing.ts';
import { epochIsOver, pastBefore } from '../../core/runs/epochs.ts';
import { HeadRecord, NEW_HEAD } from '../../core/runs/head.ts';
import { introduction } from '../../core/runs/introduction.ts';
import { type Briefed, type Opening, openingOf, readJournal } from '../../core/runs/journal.ts';
import { keys, type SessionRef } from '../../core/runs/keys.ts';
import { CHAT } from '../../core/runs/kinds.ts';
import { notes } from '../../core/runs/notes.ts';
import { hasOtherRules, operatorRules } from '../../core/runs/operator-rules.ts';
import { ownOrigin } from '../../core/runs/origin.ts';
import { renderOpening } from '../../core/runs/prompt.ts';
import { chatLifetime, RhythmRecord, rhythmKey } from '../../core/runs/rhythm.ts';
import { assertSession, lastPosition } from '../../core/runs/sessions.ts';
import { onPlan, type Settings } from '../../core/runs/settings.ts';
import { toMessages } from '../../core/runs/transcript.ts';
import { isOffered } from '../../core/runs/work.ts';
import { fitToBudget } from '../../core/workspace/prompt-budget.ts';
import { readPromptFiles, withoutUntrusted } from '../../core/workspace/prompt-files.ts';
import { Workspace } from '../../core/workspace/workspace.ts';
import type { Lifetime } from '../../model/cache.ts';
import { costOf } from '../../model/prices.ts';
import { toolDefinition } from '../../model/tool-schema.ts';
import { NO_TOKENS } from '../../model/usage.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { openingNotes, switchesOf } from '../memory/index.ts';
import { readCatalog, skillList } from '../skills/index.ts';
import { otherAgents } from '../tasks/index.ts';

/** This estimate is close enough for English, and for Chinese in UTF-8. */
const BYTES_PER_TOKEN = 3.5;

const Size = z.object({
  bytes: z.number(),
  tokens: z.number(),
  costUsd: z.number(),
  cachedCostUsd: z.number(),
});

export const ContextReport = z.object({
  model: z.string(),
  /** False if the next message goes on with the prompt that the last one had. */
  opensEpoch: z.boolean(),
  parts: z.array(
    z.object({
      kind: z.enum(['rules', 'file', 'skills', 'tool', 'notes', 'conversation']),
      name: z.string(),
      truncated: z.boolean(),
      ...Size.shape,
    }),
  ),
  total: Size,
});
export type ContextReport = z.infer<typeof ContextReport>;
type Part = ContextReport['parts'][number];

/** Describes what a session's next request would hold, except the message itself, its briefing and what it recalls. */
export async function describeContext(
  user: UserScope,
  ref: SessionRef,
  settings: Settings,
  features: Behaviour[],
): Promise<ContextReport> {
  const agent = (await requireAgent(user, ref.agent)).value;
  await assertSession(user, ref);
  const workspace = new Workspace(user, ref.agent);
  const head = (await user.records.get(HeadRecord, keys.head(ref)))?.value ?? NEW_HEAD;
  const journal = await readJournal(user, ref, head.epoch);
  const planned = onPlan(settings, await readPlan(user, settings.plans));
  const tools = toolsIn(features)
    .filter((tool) => isOffered(tool, CHAT, agent, planned))
    .map(({ name, description, input }) => toolDefinition(name, description, input));

  const opensEpoch =
    epochIsOver(head.epoch, journal, tools, user.clock.now()) || hasOtherRules(journal, user);
  const nextOpening = async (): Promise<Opening> => {
    const files = fitToBudget(
      (await readPromptFiles(workspace)).map(withoutUntrusted),
      settings.promptBudget,
    );
    const standing = await readStanding(user, ref, agent, features);
    const { past } = await pastBefore({ user, ref, head, journal }, (await lastPosition(user, ref)) + 1);
    return renderOpening(operatorRules(user) + CHAT.rules, files, standing, tools, past.trusted);
  };
  const opening = opensEpoch ? await nextOpening() : openingOf(journal);
  const { timezone } = await readProfile(user);
  const recent = opensEpoch ? await openingNotes({ user, workspace, timezone }, switchesOf(agent)) : [];
  const messages = toMessages(opensEpoch ? [opening] : journal);

  const rhythm = await user.records.get(RhythmRecord, rhythmKey(ref, CHAT, ownOrigin(ref, '')));
  const lifetime = chatLifetime(rhythm?.value, settings.prices[settings.model]);

  const part = (kind: Part['kind'], name: string, text: string, truncated = false): Part => ({
    kind,
    name,
    truncated,
    ...sizeOf(Buffer.byteLength(text), settings, lifetime),
  });
  const parts = [
    part('rules', 'base rules', opening.system[0] ?? ''),
    ...opening.files.map(({ path, text, whole }) => part('file', path, notes.file(path, text), !whole)),
    part('skills', 'skill list', describeSections(opening.standing ?? {})),
    ...opening.tools.map((tool) => part('tool', tool.name, JSON.stringify(tool))),
    part('notes', 'handoff and recent notes', recent.join('\n')),
    part('conversation', 'conversation so far', messages.length > 0 ? JSON.stringify(messages) : ''),
  ].filter(({ bytes }) => bytes > 0);
  return {
    model: settings.model,
    opensEpoch,
    parts,
    total: sizeOf(
      parts.reduce((sum, { bytes }) => sum + bytes, 0),
      settings,
      lifetime,
    ),
  };
}

function sizeOf(bytes: number, settings: Settings, lifetime: Lifetime): z.infer<typeof Size> {
  const tokens = Math.ceil(bytes / BYTES_PER_TOKEN);
  const price = settings.prices[settings.model];
  const costUsd = costOf(
    { ...NO_TOKENS, cacheWriteTokens: tokens, hourWriteTokens: lifetime === '1h' ? tokens : 0 },
    price,
  );
  return {
    bytes,
    tokens,
    costUsd,
    cachedCostUsd: costOf({ ...NO_TOKENS, cacheReadTokens: tokens }, price),
  };
}

/** The part of the briefing that a chat's epoch has in its system prompt. */
async function readStanding(
  user: UserScope,
  ref: SessionRef,
  agent: Agent,
  features: Behaviour[],
): Promise<Briefed> {
  const [{ language }, catalog, agents, permissions] = await Promise.all([
    readProfile(user),
    readCatalog({ user, features }, agent),
    listAgents(user),
    permissionsBriefing({
      user,
      agent: agent.id,
      agentRecord: agent,
      kind: CHAT,
      origin: ownOrigin(ref, ''),
    }),
  ]);
  return standingIn([
    introduction(language, []),
    ...skillList(catalog, agent),
    otherAgents(agents, agent.id),
    ...permissions,
  ]);
}
