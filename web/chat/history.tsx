import { Fragment } from 'preact';
import type { Message } from '../../lib/client/index.ts';
import { api } from '../core/api.ts';
import { say } from '../core/say.ts';
import { capitalised, dayOf } from '../core/words.ts';
import { attempt } from '../parts/toast.tsx';
import { usePendingApprovals } from '../today/approval.tsx';
import { Ending, Mine, Reply, Unasked } from './messages.tsx';
import { post } from './outbox.ts';

export const isReply = ({ role, unasked }: Message) => role === 'assistant' && !unasked;

const hasGoneWrong = ({ status }: Message) => status === 'failed' || status === 'cancelled';

interface Props {
  agent: string;
  session: string;
  /** Oldest first. */
  messages: Message[];
  focus: number | undefined;
  onRetry(): void;
}

/** The stored messages of a conversation, each with its outcome, under the days that they were sent on. */
export function History({ agent, session, messages, focus, onRetry }: Props) {
  const pending = usePendingApprovals();
  const days = messages.map(({ createdAt }) => dayOf(createdAt));

  // A turn may have had several messages. Each has a key made from its id, so a second tap sends nothing.
  const retry = (last: number) =>
    attempt(async () => {
      const first = messages.findLastIndex((one, at) => at < last && !isSameTurn(one, messages[at + 1])) + 1;
      for (const said of messages.slice(first, last + 1).filter(({ role }) => role === 'user'))
        post({ agent, session, ...(await asDraft(agent, said, messages)) }, `retry-${said.id}`);
      onRetry();
    });

  return (
    <>
      {messages.map((said, at) => {
        const isFocused = said.position === focus;
        const endsTurn = !said.unasked && !isSameTurn(said, messages[at + 1]);
        return (
          <Fragment key={said.id}>
            {days[at] !== days[at - 1] && <p class="day">{capitalised(days[at] ?? '')}</p>}
            {said.role === 'user' && (
              <Mine agent={agent} session={session} said={said} isFocused={isFocused} />
            )}
            {said.role === 'user' && (said.receipts || said.notices || said.error) && (
              <Reply agent={agent} said={{ ...said, text: '', attachments: [], trust: 'trusted' }} />
            )}
            {isReply(said) && <Reply agent={agent} said={said} isFocused={isFocused} />}
            {said.unasked && <Unasked {...{ agent, session, said, pending, isFocused }} />}
            {endsTurn && hasGoneWrong(said) && (
              <Ending status={said.status}>
                {!wasSentAgain(messages, at) && (
                  <button type="button" class="plain" onClick={() => retry(at)}>
                    {say('common.retry')}
                  </button>
                )}
              </Ending>
            )}
          </Fragment>
        );
      })}
    </>
  );
}

/** A message that steered a turn has the turn's status, and no report of its own. */
function isSameTurn(one: Message, next: Message | undefined): boolean {
  if (one.role !== 'user' || !next || next.unasked) return false;
  return isReply(next) || (one.status === 'failed' && next.status === 'failed' && !next.error);
}

/** Whether the last message of the turn that ends at this index stands again further on. */
function wasSentAgain(messages: Message[], end: number): boolean {
  const asked = messages.slice(0, end + 1).findLast(({ role }) => role === 'user');
  return messages.slice(end + 1).some(({ role, text }) => role === 'user' && text === asked?.text);
}

async function asDraft(
  agent: string,
  { text, filesOnly, attachments = [], trust, replyTo }: Message,
  all: Message[],
) {
  const answered = all.find(({ unasked, position }) => unasked && position === replyTo?.position);
  const answers = answered && { id: answered.id, text: replyTo?.text ?? '' };
  const files = await Promise.all(
    attachments.map(async (file) => new File([await api.attachment(agent, file)], file.name)),
  );
  return { text: filesOnly ? '' : text, files, answers, forwarded: trust === 'untrusted' };
}
