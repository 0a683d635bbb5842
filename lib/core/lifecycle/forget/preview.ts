import { isFileFault } from '../../../platform/fault.ts';
import { isBackground } from '../../../platform/platform.ts';
import { isInName } from '../../../text/phrase.ts';
import { clipped, decodeText } from '../../../text/text.ts';
import { wordsFor } from '../../accounts/profile.ts';
import { wordsOf, wouldChange } from '../../messages/message.ts';
import { catchUpHandoff } from '../../runs/handoff-requests.ts';
import { HistoryRecord } from '../../runs/history.ts';
import { keys } from '../../runs/keys.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { type LifecycleHooks, recordsIn } from '../hooks.ts';
import { Order } from './order.ts';
import { surveyOtherAgents } from './other-agents.ts';
import { surveyFiles } from './scrub-files.ts';
import { surveyRecords } from './scrub-records.ts';
import { scrubbersIn, sessionsOf } from './scrub-sessions.ts';
import { Survey } from './survey.ts';
import { takePrints } from './take-prints.ts';
import { findTarget, type Target } from './tombstones.ts';

const EXCERPT_CHARS = 200;

/** Finds what forgetting the target would erase. It changes nothing, and returns what it has when the signal aborts. */
export async function preview(
  workspace: Workspace,
  features: LifecycleHooks[],
  { target: given, only }: { target: Target; only: string[] | undefined },
  signal: AbortSignal,
): Promise<Survey> {
  await catchUpHandoff(workspace);
  const { target, through } = await findTarget(workspace.user, workspace.agent, given);
  const prints = await takePrints(workspace, target, through);
  return surveyAll(workspace, features, new Order(target, { through, prints, only, near: true }), signal);
}

/** Looks through all that a forget changes, with the very rules that will change it. */
export async function surveyAll(
  workspace: Workspace,
  features: LifecycleHooks[],
  order: Order,
  signal?: AbortSignal,
): Promise<Survey> {
  const survey = new Survey(signal);
  if (order.path !== undefined) {
    const text = await startOf(workspace, order.path);
    survey.add({ kind: 'file', where: order.path, whole: true }, [
      { ...order.whole('file', order.path), text },
    ]);
  }

  for (const type of recordsIn(features)) await surveyRecords(workspace, order, type, survey);
  for (const { session } of await sessionsOf(workspace.user, workspace.agent)) {
    if (!isBackground(session)) await surveySession(workspace, session, order, survey);
  }
  for (const feature of features) await feature.previewForget?.(workspace, order, survey);
  await surveyFiles(workspace, order, survey);
  await surveyOtherAgents(workspace, order, survey);
  return survey;
}

async function surveySession(
  { user, agent }: Workspace,
  session: string,
  order: Order,
  survey: Survey,
): Promise<void> {
  const scrubbers = scrubbersIn(order, session);
  const whole = session === order.session ? order.whole('session', session) : undefined;
  for await (const { value } of user.records.each(HistoryRecord, keys.history({ agent, session }))) {
    if (survey.isOutOfTime()) break;
    const { author, position } = value;
    const text = wordsOf(value);
    if (whole)
      survey.add({ kind: 'session', where: session, whole: true }, [
        { ...whole, text: clipped(text, EXCERPT_CHARS) },
      ]);
    if ((whole?.goes && position <= order.through) || wouldChange(value, scrubbers[author].marked))
      survey.messages++;
  }

  for (const { found } of Object.values(scrubbers))
    survey.add({ kind: 'message', where: session, whole: false }, found.values());

  if (order.phrase !== undefined && isInName(order.phrase)(session)) {
    const message = (await wordsFor(user)).say('forget.session_name', { name: session });
    survey.miss({ where: session, reason: 'name', message });
  }
}

async function startOf(workspace: Workspace, path: string): Promise<string> {
  const file = await workspace
    .read(path)
    .catch((error: unknown) => (isFileFault(error) ? undefined : Promise.reject(error)));
  return clipped((file && decodeText(file.body)?.text) ?? '', EXCERPT_CHARS);
}
