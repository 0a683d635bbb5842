import type { ComponentChildren } from 'preact';
import type { Approval } from '../../lib/client/index.ts';
import { visible } from '../../lib/text/visible.ts';
import { api } from '../core/api.ts';
import { useAction } from '../core/data.ts';
import { when } from '../core/words.ts';
import { Diff } from '../parts/diff.tsx';
import { Outcome, Outside } from '../parts/states.tsx';
import { Summary } from '../parts/summary.tsx';

type Offer = Approval['offers'][number];
type Decide = (calls: Approval[], decision: 'approve' | 'deny', offer?: Offer['id']) => void;

interface Choosing {
  calls: Approval[];
  decide: Decide;
}

export const pendingApprovals = async () =>
  (await api.list('GET /v1/approvals', { query: { status: 'pending' } })).items;

/** One card for each turn that held calls. `items` are newest first. */
export function Approvals({ items }: { items: Approval[] }) {
  const groups = [...new Set(items.map(({ groupId }) => groupId))];
  return (
    <>
      {groups.map((id) => (
        <Group key={id} groupId={id} calls={items.filter(({ groupId }) => groupId === id).reverse()} />
      ))}
    </>
  );
}

function Group({ groupId, calls }: { groupId: string; calls: Approval[] }) {
  const action = useAction();
  // The turn may still be holding more calls, so a decision names those that are on the screen.
  const decide: Decide = (chosen, decision, offer) =>
    action.run(() =>
      api.call('POST /v1/approvals/groups/{groupId}', {
        groupId,
        json: { decision, only: chosen.map(({ id }) => id), always: offer && { offer } },
      }),
    );
  const [first] = calls;
  if (!first) return null;

  const isAlone = calls.length === 1;
  const title = isAlone ? 'May I do this?' : `May I do these ${calls.length} things?`;
  return (
    <article class="card approval" aria-label={title}>
      <p class="row">
        <strong>{title}</strong>{' '}
        <Outside trust={calls.some(({ trust }) => trust === 'untrusted') ? 'untrusted' : 'trusted'} />
      </p>
      <p class="verbatim">{[...new Set(calls.map(({ reason }) => reason))].join('\n')}</p>
      <fieldset disabled={action.isBusy}>
        {calls.map((call) => (
          <Call key={call.id} call={call}>
            {!isAlone && (
              <>
                <YesOrNo calls={[call]} decide={decide} isMain={false} />
                <Standing calls={[call]} ids={['recipient']} decide={decide} />
              </>
            )}
          </Call>
        ))}
        <div class="call">
          <YesOrNo calls={calls} decide={decide} isMain />
          <Standing
            calls={calls}
            ids={isAlone ? ['recipient', 'schedule', 'ruling'] : ['schedule', 'ruling']}
            decide={decide}
          />
        </div>
      </fieldset>
      <small>
        {first.agent === 'main' ? '' : `Asked by ${first.agent}. `}Expires {when(first.expiresAt)}.
      </small>
      <Outcome of={action} />
    </article>
  );
}

/** Nothing here is read as Markdown. The details are the stored call, whole, which is what will run. */
function Call({ call: { summary, input, diff }, children }: { call: Approval; children: ComponentChildren }) {
  return (
    <div class="call">
      <Summary text={summary} />
      <details>
        <summary>{children ? 'Details, or decide just this' : 'Exact details'}</summary>
        <div class="fields">
          {diff && <Diff text={diff} />}
          <Arguments input={input} />
          {children}
        </div>
      </details>
    </div>
  );
}

function YesOrNo({ calls, decide, isMain }: Choosing & { isMain: boolean }) {
  const all = calls.length > 1 ? ' all' : '';
  return (
    <div class={isMain ? 'row' : 'row tight'}>
      <button type="button" class={isMain ? 'primary' : ''} onClick={() => decide(calls, 'approve')}>
        Approve{all}
      </button>
      <button type="button" onClick={() => decide(calls, 'deny')}>
        Deny{all}
      </button>
    </div>
  );
}

/** The standing permissions that these calls offer. A warning always stands above its button. */
function Standing({ calls, ids, decide }: Choosing & { ids: Offer['id'][] }) {
  const offered = ids
    .map((id) => ({ id, offers: calls.flatMap(({ offers }) => offers.filter((offer) => offer.id === id)) }))
    .filter(({ offers }) => offers.length > 0);
  if (offered.length === 0) return null;

  const linesOf = (texts: (string | undefined)[]) => visible([...new Set(texts)].join('\n').trim());
  return (
    <details>
      <summary>Don’t ask me each time</summary>
      {offered.map(({ id, offers }) => {
        const warning = linesOf(offers.map((offer) => offer.warning));
        return (
          <div key={id} class="offer">
            <p class="verbatim">{linesOf(offers.map(({ label }) => label))}</p>
            {warning && <p class="note">{warning}</p>}
            <button type="button" onClick={() => decide(calls, 'approve', id)}>
              Approve{calls.length > 1 ? ' all' : ''}, and{' '}
              {id === 'ruling' ? 'stop asking about this' : `allow this ${id}`}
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
