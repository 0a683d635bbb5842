import { readProfile } from '../../core/accounts/profile.ts';
import { checkedWatch } from '../../core/gate/watched-read.ts';
import { lineIfCut, onOneLine } from '../../core/runs/call-in-words.ts';
import type { CallInWords, ToolContext } from '../../core/runs/tool.ts';
import type { Words } from '../../text/words.ts';
import { allowInWords } from './allowing.ts';
import { type CronInput, fieldsOf } from './cron-input.ts';
import { newSchedule } from './edit.ts';
import { payloadOf, type ScheduleFields } from './fields.ts';
import type { Schedule } from './schedule.ts';
import { requireSchedule } from './store.ts';
import { readTiming } from './timing.ts';
import { type Audience, timingInWords } from './timing-in-words.ts';
import { watchLines } from './watch-in-words.ts';

const NAME_CHARS = 200;
const TEXT_CHARS = 4000;

/** Throws the fault that the call itself would, so that the owner is not asked about one that cannot be made. */
export async function cronInWords(input: CronInput, context: ToolContext): Promise<CallInWords> {
  const { user, origin, words, trust } = context;
  if (input.action === 'list') return { text: words.say('schedule.list') };
  const audience = { words, zone: (await readProfile(user)).timezone, now: user.clock.now() };
  const fields = fieldsOf(input, audience.now, audience.zone);
  if (fields.watch) await checkedWatch({ ...context, agent: origin.replyTo.agent }, fields.watch);
  const allowed = input.allow ? [allowInWords(input.allow, words)] : [];

  if (input.action === 'add') {
    const made = newSchedule(fields, { id: '', ...origin.replyTo, trust, createdBy: null }, audience);
    const lines = [
      heading(input.action, made, audience),
      ...allowed,
      ...(made.kind === 'reminder' && made.text === made.name ? [] : textLines(made, words)),
      ...(await optionLines({}, fields, context)),
      ...(made.enabled ? [] : [words.say('schedule.paused')]),
    ];
    return { text: lines.join('\n') };
  }

  const { value: schedule } = await requireSchedule(user, origin.replyTo.agent, input.id ?? input.name ?? '');
  const lines = [
    heading(input.action, schedule, audience),
    ...allowed,
    ...(input.action === 'update' ? changeLines(schedule, fields, audience) : []),
    ...(input.action === 'run' ? textLines(schedule, words) : []),
    ...(input.action === 'remove'
      ? []
      : await optionLines(schedule, input.action === 'update' ? fields : {}, context)),
  ];
  return { text: lines.join('\n'), trust: schedule.trust };
}

function heading(
  action: Exclude<CronInput['action'], 'list'>,
  { kind, name, timing }: Schedule,
  audience: Audience,
): string {
  const when = timingInWords(timing, audience);
  return audience.words.say(`schedule.${action}`, { kind, name: onOneLine(name, NAME_CHARS), when });
}

function changeLines(before: Schedule, fields: ScheduleFields, audience: Audience): string[] {
  const { words, now, zone } = audience;
  const { name = before.name, enabled = before.enabled, schedule } = fields;
  const payload = payloadOf(fields) ?? (before.kind === 'message' ? before : undefined);
  const when = schedule && timingInWords(readTiming(schedule, now, zone), audience);
  return [
    ...(name === before.name ? [] : [words.say('schedule.new_name', { name: onOneLine(name, NAME_CHARS) })]),
    ...(when ? [words.say('schedule.new_time', { when })] : []),
    ...(enabled === before.enabled ? [] : [words.say(enabled ? 'schedule.resumed' : 'schedule.paused')]),
    ...(payload ? textLines(payload, words) : []),
  ];
}

/** The watch is part of the instruction, so it is shown even if it stays as it is. */
async function optionLines(
  before: Pick<Schedule, 'watch' | 'deliver' | 'model'>,
  fields: ScheduleFields,
  context: ToolContext,
): Promise<string[]> {
  if (fields.reminder !== undefined) return [];
  const { words } = context;
  const { watch, deliver, model } = { ...before, ...fields };
  return [
    ...((deliver ?? undefined) === before.deliver
      ? []
      : [words.say('schedule.deliver', { deliver: deliver ?? '' })]),
    ...((model ?? undefined) === before.model ? [] : [words.say('schedule.model', { model: model ?? '' })]),
    ...(watch ? await watchLines(watch, context) : before.watch ? [words.say('schedule.unwatched')] : []),
  ];
}

function textLines({ kind, text }: Pick<Schedule, 'kind' | 'text'>, words: Words): string[] {
  const shown = onOneLine(text, TEXT_CHARS);
  return [words.say('schedule.text', { kind, text: shown }), ...lineIfCut([text], TEXT_CHARS, words)];
}
