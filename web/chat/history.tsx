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

  // A turn may have had several messages, and all of them went unanswered.
  const retry = (last: number) =>
    attempt(async () => {
      const first = messages.findLastIndex((one, at) => at < last && !isSameTurn(one, messages[at + 1])) + 1;
      for (const said of messages.slice(first, last + 1).filter(({ role }) => role === 'user'))
        post({ agent, session, ...(await asDraft(agent, said)) });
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
                <button type="button" class="plain" onClick={() => retry(at)}>
                  {say('common.retry')}
                </button>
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

async function asDraft(agent: string, { text, filesOnly, attachments = [], trust }: Message) {
  const files = await Promise.all(
    attachments.map(async (file) => new File([await api.attachment(agent, file)], file.name)),
  );
  return { text: filesOnly ? '' : text, files, forwarded: trust === 'untrusted' };
}
