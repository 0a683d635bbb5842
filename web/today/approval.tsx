import type { ComponentChildren, JSX } from 'preact';
import { useRef } from 'preact/hooks';
import type { Approval } from '../../lib/client/index.ts';
import { visible } from '../../lib/text/visible.ts';
import { useAction } from '../core/action.ts';
import { api } from '../core/api.ts';
import { useData } from '../core/data.ts';
import { useAgentLabel } from '../core/profile.ts';
import { say } from '../core/say.ts';
import { when } from '../core/words.ts';
import { useAtRest } from '../parts/at-rest.ts';
import { Diff } from '../parts/diff.tsx';
import { Outcome, Outside } from '../parts/states.tsx';
import { Summary } from '../parts/summary.tsx';

type Offer = Approval['offers'][number];
interface Choosing {
  calls: Approval[];
  /** The properties of a button that decides these calls. */
  deciding(
    calls: Approval[],
    decision: 'approve' | 'deny',
    offer?: Offer['id'],
  ): JSX.IntrinsicElements['button'];
}

export function usePendingApprovals(): Approval[] {
  const { value } = useData('held', ['approvals'], () =>
    api.list('GET /v1/approvals', { query: { status: 'pending' } }),
  );
  return value?.items ?? [];
}

/** One card for each turn that held calls. `items` are newest first, and the cards oldest first, so a new one moves none. */
export function Approvals({ items }: { items: Approval[] }) {
  const calls = items.toReversed();
  return (
    <>
      {[...new Set(calls.map(({ groupId }) => groupId))].map((id) => (
        <Group key={id} groupId={id} calls={calls.filter(({ groupId }) => groupId === id)} />
      ))}
    </>
  );
}

function Group({ groupId, calls }: { groupId: string; calls: Approval[] }) {
  const [action, card, labelOf] = [useAction(), useRef<HTMLElement>(null), useAgentLabel()];
  const { isResting, mayAct } = useAtRest(card, calls.map(({ id }) => id).join());
  // The turn may still be holding more calls, so a decision names those that are on the screen.
  const deciding: Choosing['deciding'] = (chosen, decision, offer) => ({
    'aria-disabled': !isResting || action.isBusy,
    onClick({ currentTarget }) {
      if (!mayAct(chosen.length < calls.length ? currentTarget.closest('.call') : undefined)) return;
      const json = { decision, only: chosen.map(({ id }) => id), always: offer && { offer } };
      void action.run(() => api.call('POST /v1/approvals/groups/{groupId}', { groupId, json }));
    },
  });
  const [first] = calls;
  if (!first) return null;

  const isAlone = calls.length === 1;
  const title = say('approval.title', { count: calls.length });
  const about = [labelOf(first.agent), say('approval.expires', { when: when(first.expiresAt) })];
  return (
    <article ref={card} class="card approval" aria-label={title}>
      <p class="row">
        <strong>{title}</strong>{' '}
        <Outside trust={calls.some(({ trust }) => trust === 'untrusted') ? 'untrusted' : 'trusted'} />
      </p>
      <p class="verbatim">{[...new Set(calls.map(({ reason }) => reason))].join('\n')}</p>
      <div>
        {calls.map((call) => (
          <Call key={call.id} call={call}>
            {!isAlone && (
              <>
                <YesOrNo calls={[call]} deciding={deciding} isMain={false} />
                <Standing calls={[call]} ids={['recipient']} deciding={deciding} />
              </>
            )}
          </Call>
        ))}
        <div class="call">
          <YesOrNo calls={calls} deciding={deciding} isMain />
          <Standing
            calls={calls}
            ids={isAlone ? ['recipient', 'schedule', 'ruling'] : ['schedule', 'ruling']}
            deciding={deciding}
          />
        </div>
      </div>
      <small>{about.filter(Boolean).join(' · ')}</small>
      <Outcome of={action} />
    </article>
  );
}

/** Nothing here is read as Markdown. The details are the stored call, whole, which is what will run. */
function Call({ call: { summary, input, diff }, children }: { call: Approval; children: ComponentChildren }) {
  return (
    <div class="call">
      <div class="to-see">
        <Summary text={summary} />
      </div>
      <details>
        <summary>{say(children ? 'approval.detailsOrOne' : 'approval.details')}</summary>
        <div class="fields">
          {diff && <Diff text={diff} />}
          <Arguments input={input} />
          {children}
        </div>
      </details>
    </div>
  );
}

function YesOrNo({ calls, deciding, isMain }: Choosing & { isMain: boolean }) {
  const count = calls.length;
  return (
    <div class={isMain ? 'row' : 'row tight'}>
      <button type="button" class={isMain ? 'primary' : ''} {...deciding(calls, 'approve')}>
        {say('approval.approve', { count })}
      </button>
      <button type="button" {...deciding(calls, 'deny')}>
        {say('approval.deny', { count })}
      </button>
    </div>
  );
}

/** The standing permissions that these calls offer. A warning always stands above its button. */
function Standing({ calls, ids, deciding }: Choosing & { ids: Offer['id'][] }) {
  const offered = ids
    .map((id) => ({ id, offers: calls.flatMap(({ offers }) => offers.filter((offer) => offer.id === id)) }))
    .filter(({ offers }) => offers.length > 0);
  if (offered.length === 0) return null;

  const linesOf = (texts: (string | undefined)[]) => visible([...new Set(texts)].join('\n').trim());
  return (
    <details>
      <summary>{say('approval.standing')}</summary>
      {offered.map(({ id, offers }) => {
        const warning = linesOf(offers.map((offer) => offer.warning));
        return (
          <div key={id} class="offer">
            <p class="verbatim">{linesOf(offers.map(({ label }) => label))}</p>
            {warning && <p class="note">{warning}</p>}
            <button type="button" {...deciding(calls, 'approve', id)}>
              {say(`approval.always.${id}`, { approve: say('approval.approve', { count: calls.length }) })}
            </button>
          </div>
        );
      })}
    </details>
  );
}

function Arguments({ input }: { input: unknown }) {
  return (
    <dl>
      {Object.entries(input ?? {}).map(([name, value]) => (
        <div key={name}>
          <dt>{visible(name)}</dt>
          <dd>
            <pre>{visible(typeof value === 'string' ? value : JSON.stringify(value, null, 2))}</pre>
          </dd>
        </div>
      ))}
    </dl>
  );
}
