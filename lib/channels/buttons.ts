import { z } from 'zod';
import type { Approval } from '../core/questions/approvals.ts';
import type { Words } from '../text/words.ts';
import type { Button } from './channel.ts';

/** What a button does. The first three name one call, `agent` an agent, and the others a group. */
const Verb = z.enum([
  'approve',
  'deny',
  'recipient',
  'approve_all',
  'deny_all',
  'schedule',
  'ruling',
  'details',
  'agent',
]);
export type Verb = z.infer<typeof Verb>;

const Press = z.tuple([Verb, z.string().regex(/^\w{1,55}$/)]);

export function readPress(press: string): { verb: Verb; id: string } | undefined {
  const { data } = Press.safeParse(press.split(':'));
  return data && { verb: data[0], id: data[1] };
}

export const button = (label: string, verb: Verb, id: string): Button => ({ label, press: `${verb}:${id}` });

export function yesOrNoButtons(id: string, words: Words): Button[] {
  return [button(words.say('button.approve'), 'approve', id), button(words.say('button.deny'), 'deny', id)];
}

const offers = (call: Approval, id: string) => call.offers?.some((offer) => offer.id === id) ?? false;

/** The rows of buttons under a request. Only a request that shows the whole group can approve the whole group. */
export function buttonsFor(shown: Approval[], isWhole: boolean, words: Words): Button[][] {
  const [first] = shown;
  if (!first) return [];

  const { groupId } = first;
  const forGroup = (['schedule', 'ruling'] as const).filter(
    (id) => isWhole && shown.some((call) => offers(call, id)),
  );
  const isAlone = isWhole && shown.length === 1;
  const rows = [
    ...(isAlone ? rowsForOne(first, words) : rowsForSeveral(shown, isWhole, words)),
    ...forGroup.map((id) => [button(words.say(`button.${id}`), id, groupId)]),
    [button(words.say('button.details'), 'details', groupId)],
  ];
  return rows.filter((row) => row.length > 0);
}

function rowsForOne(call: Approval, words: Words): Button[][] {
  return [
    yesOrNoButtons(call.id, words),
    offers(call, 'recipient') ? [button(words.say('button.recipient'), 'recipient', call.id)] : [],
  ];
}

function rowsForSeveral(shown: Approval[], isWhole: boolean, words: Words): Button[][] {
  const groupId = shown[0]?.groupId ?? '';
  const forAll = [
    ...(isWhole ? [button(words.say('button.approveAll'), 'approve_all', groupId)] : []),
    button(words.say('button.denyAll'), 'deny_all', groupId),
  ];
  const forEach = shown.map((call, index) => {
    const params = { number: index + 1 };
    return [
      button(words.say('button.approveOne', params), 'approve', call.id),
      button(words.say('button.denyOne', params), 'deny', call.id),
      ...(offers(call, 'recipient')
        ? [button(words.say('button.alwaysOne', params), 'recipient', call.id)]
        : []),
    ];
  });
  return [forAll, ...forEach];
}
