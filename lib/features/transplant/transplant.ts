import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { AgentId, requireAgent, whileFree } from '../../core/accounts/agents.ts';
import type { AgentContext } from '../../core/runs/contexts.ts';
import { Trust } from '../../core/workspace/labels.ts';
import { ownedBy } from '../../core/workspace/owned-by.ts';
import { MINUTE } from '../../platform/clock.ts';
import { Fault } from '../../platform/fault.ts';
import { timeOrderedId } from '../../platform/ids.ts';
import { put, recordType, type Stored, unchanged, type Write } from '../../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../../platform/records.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { scrubStrings } from '../../text/forgotten.ts';

/** One thing that would move. */
export const Item = z.object({
  /** The item's number in the proposal, counted from 1. */
  number: z.number(),
  path: z.string(),
  /** The line's number, or null for a whole file. */
  line: z.number().nullable(),
  /** The line, or the start of the file. */
  text: z.string(),
  /** The headings that the line is under, outermost first. */
  headings: z.array(z.string()),
  /** The header of the line's table, which is copied with the line but not removed from the source. */
  lead: z.array(z.string()),
  trust: Trust,
});
export type Item = z.infer<typeof Item>;

export const Request = z.strictObject({
  to: AgentId,
  subject: z.string().trim().min(1).max(200),
  /** More words that identify the lines on the subject. */
  words: z.array(z.string().trim().min(1).max(100)).max(100).default([]),
});

export const Transplant = z.object({
  id: z.string(),
  agent: z.string(),
  to: z.string(),
  subject: z.string(),
  words: z.array(z.string()),
  status: z.enum(['proposing', 'proposed', 'applying', 'applied', 'undoing', 'undone']),
  items: z.array(Item),
  /** What could not be done as proposed. */
  notices: z.array(z.string()),
  createdAt: z.number(),
});
export type Transplant = z.infer<typeof Transplant>;

export const transplantsOf = (agent: string) => `${ownedBy(agent)}transplant/`;
export const TransplantRecord = recordType('transplant', Transplant, {
  forget: {
    kind: 'transplant',
    prefix: transplantsOf,
    quotes: true,
    identify: ({ id, subject }) => ({ where: id, title: subject }),
    scrub: (transplant, scrub) => ({
      ...transplant,
      subject: scrub(transplant.subject),
      words: transplant.words.filter((word) => scrub(word) === word),
      notices: transplant.notices.map(scrub),
      items: transplant.items.filter((item) => isDeepStrictEqual(scrubStrings(item, scrub), item)),
    }),
  },
  restore: 'put-back',
  export: 'none',
  changes: 'none',
});

export const isBusy = ({ status }: Pick<Transplant, 'status'>) => status.endsWith('ing');

/** A busy transplant is stored as a job, so that a crash cannot leave it half done. */
export function putTransplant(
  user: UserScope,
  value: Transplant,
  over: Stored<Transplant> | undefined,
): Write {
  const key = transplantsOf(value.agent) + value.id;
  const job = isBusy(value) && { dueAt: user.clock.now() + MINUTE, ring: { agent: value.agent, key } };
  return put(TransplantRecord, key, value, { expect: unchanged(over), ...job });
}

export async function propose(
  { user, agent }: AgentContext,
  request: z.infer<typeof Request>,
): Promise<Transplant> {
  if (request.to === agent) throw new Fault('invalid_request', 'to: it must be another agent.');

  const createdAt = user.clock.now();
  const id = timeOrderedId(createdAt);
  const value: Transplant = { ...request, id, agent, status: 'proposing', items: [], notices: [], createdAt };
  await untilUncontended(async () => {
    const free = await whileFree(user, agent);
    await requireAgent(user, request.to);
    return (await user.records.commit([free, putTransplant(user, value, undefined)])).ok || CONTENDED;
  });
  return value;
}

export async function requireTransplant(
  { user, agent }: AgentContext,
  id: string,
): Promise<Stored<Transplant>> {
  const found = await user.records.get(TransplantRecord, transplantsOf(agent) + id);
  if (!found) throw new Fault('not_found', `There is no transplant "${id}".`);
  return found;
}

export function confirm(place: AgentContext, id: string, except: number[]): Promise<void> {
  return advance(place, id, 'proposed', 'applying', ({ items }) => {
    const unknown = except.find((number) => !items.some((item) => item.number === number));
    if (unknown !== undefined) throw new Fault('invalid_request', `except: there is no item ${unknown}.`);
    return items.filter(({ number }) => !except.includes(number));
  });
}

export function undo(place: AgentContext, id: string): Promise<void> {
  return advance(place, id, 'applied', 'undoing', ({ items }) => items);
}

/** Asking again for what is under way, or done, is a success. */
async function advance(
  place: AgentContext,
  id: string,
  from: Transplant['status'],
  status: Transplant['status'],
  itemsOf: (transplant: Transplant) => Item[],
): Promise<void> {
  const { user, agent } = place;
  const order = Transplant.shape.status.options;
  await untilUncontended(async () => {
    const stored = await requireTransplant(place, id);
    const ahead = order.indexOf(stored.value.status) - order.indexOf(from);
    if (ahead === 1 || ahead === 2) return undefined;
    if (ahead !== 0)
      throw new Fault('illegal_transition', `The transplant is ${stored.value.status}, and not ${from}.`);

    const next = { ...stored.value, status, items: itemsOf(stored.value) };
    const free = await Promise.all([whileFree(user, agent), whileFree(user, next.to)]);
    return (await user.records.commit([...free, putTransplant(user, next, stored)])).ok || CONTENDED;
  });
}
