import { agentName } from '../core/accounts/agent-name.ts';
import { listAgents } from '../core/accounts/agents.ts';
import { cancelRun } from '../core/runs/cancel.ts';
import { keys, type SessionRef } from '../core/runs/keys.ts';
import { MailRecord, nextSlot } from '../core/runs/mailbox.ts';
import { findRun, type Via } from '../core/runs/run.ts';
import { Workspace } from '../core/workspace/workspace.ts';
import { derivedId } from '../platform/ids.ts';
import type { Write } from '../platform/record-type.ts';
import type { UserScope } from '../platform/user-scope.ts';
import { clipped } from '../text/text.ts';
import type { Words } from '../text/words.ts';
import { button } from './buttons.ts';
import type { Incoming } from './channel.ts';
import { changeLink } from './links.ts';
import { tell } from './relay.ts';

/** The commands of a paired chat, in the order of the bot's menu. */
export const COMMANDS = ['new', 'stop', 'agent', 'here', 'help'] as const;

/** A user with more agents names the others. */
const MAX_AGENT_BUTTONS = 20;

export interface Command {
  name: (typeof COMMANDS)[number];
  argument: string;
  prefix: string;
}

/** Anything else that begins with a slash, such as a skill's name, is for the agent. */
export function commandIn({
  text,
  files,
  forwarded,
  edited,
  commandPrefix: prefix = '/',
}: Incoming): Command | undefined {
  const [, word = '', argument = ''] = /^\/(\w+)(?:@\w+)?(?: +(.*))?$/.exec(text.trim()) ?? [];
  const name = word === 'start' ? 'help' : COMMANDS.find((one) => one === word.toLowerCase());
  const isPlain = !forwarded && !edited && files.length === 0 && (argument === '' || name === 'agent');
  return name && isPlain ? { name, argument, prefix } : undefined;
}

/** These act on the messages that were sent before them, and so wait their turn among those. */
export const waitsItsTurn = ({ name }: Command) => name === 'new' || name === 'stop';

interface Chat {
  user: UserScope;
  via: Via;
  ref: SessionRef;
  words: Words;
}

/** Returns the writes that carry out a command and answer it. It is safe to call again if they fail. */
export async function carryOut({ name, argument, prefix }: Command, chat: Chat): Promise<Write[]> {
  const { user, via, ref, words } = chat;
  const say = (text: string) => tell(user, via, ref, text, { verbatim: false });
  switch (name) {
    case 'new': {
      const slot = await nextSlot(user, ref);
      return [...slot.take({ ...slot.address, kind: 'reset' }), say(words.say('command.new.done'))];
    }
    case 'stop': {
      const { stopped, isAnswered } = await stopRuns(chat);
      return isAnswered ? [] : [say(words.say('command.stop.done', { stopped }))];
    }
    case 'agent':
      return switchAgent(chat, argument);
    case 'here':
      return [await changeLink(user, via.channel, { notify: true }), say(words.say('command.here.done'))];
    case 'help':
      return [say(COMMANDS.map((one) => `${prefix}${one} – ${words.say(`command.${one}`)}`).join('\n'))];
  }
}

/** Stops what is waiting or under way in the chat's conversation, and whatever else this chat has asked the agent. */
async function stopRuns({ user, via, ref }: Chat): Promise<{ stopped: number; isAnswered: boolean }> {
  const mailbox = await user.records.list(MailRecord, { prefix: keys.mailboxes(ref.agent) });
  const result = { stopped: 0, isAnswered: false };
  // The latest goes first, so that none begins when the one before it ends.
  for (const { value: mail } of mailbox.reverse()) {
    const run = mail.kind === 'message' ? (await findRun(user, mail.runId))?.value : undefined;
    if (!run || (run.session !== ref.session && run.via !== via.channel)) continue;
    const { status } = await cancelRun(user, run.id);
    result.stopped++;
    // A turn that has begun tells its own chat how it ended.
    result.isAnswered ||= status === 'running' && run.via === via.channel;
  }
  return result;
}

async function switchAgent({ user, via, ref, words }: Chat, wanted: string): Promise<Write[]> {
  const agents = await Promise.all(
    (await listAgents(user)).map(async ({ id }) => ({
      id,
      name: await agentName(new Workspace(user, id), words),
    })),
  );
  const isWanted = (text: string) => text.toLowerCase() === wanted.trim().toLowerCase();
  const found = agents.find(({ id }) => isWanted(id)) ?? agents.find(({ name }) => isWanted(name));
  if (found)
    return [
      await changeLink(user, via.channel, { agent: found.id }),
      tell(user, via, { ...ref, agent: found.id }, words.say('command.switched', { name: found.name })),
    ];

  const others = agents.filter(({ id }) => id !== ref.agent);
  const text = words.say('command.agent.list', {
    name: agents.find(({ id }) => id === ref.agent)?.name ?? '',
    others: others.length,
    unknown: String(wanted !== ''),
  });
  const buttons = others
    .slice(0, MAX_AGENT_BUTTONS)
    .map(({ id, name }) => [button(clipped(name, 40), 'agent', derivedId(id))]);
  return [tell(user, via, ref, text, { buttons })];
}
