import type { Approval } from '../../lib/client/index.ts';
import { visible } from '../../lib/text/visible.ts';
import { api } from '../core/api.ts';
import { useAction } from '../core/data.ts';
import { when } from '../core/words.ts';
import { Diff } from '../parts/diff.tsx';
import { Outcome, Outside } from '../parts/states.tsx';

export const pendingApprovals = async () =>
  (await api.list('GET /v1/approvals', { query: { status: 'pending' } })).items;

/** Nothing here is shortened, or read as Markdown: it is the stored call, which is what will run. */
export function ApprovalCard({
  approval: { id, tool, input, diff, reason, trust, agent, expiresAt },
}: {
  approval: Approval;
}) {
  const action = useAction();
  const decide = (decision: 'approve' | 'deny') =>
    action.run(() => api.call('POST /v1/approvals/{id}', { id, json: { decision } }));
  const given = <Arguments input={input} />;
  return (
    <article class="card approval" aria-label={`Approval for ${tool}`}>
      <p class="row">
        <strong>
          Allow <code>{tool}</code>?
        </strong>{' '}
        <Outside trust={trust} />
      </p>
      <p class="verbatim">{reason}</p>
      {diff ? (
        <>
          <Diff text={diff} />
          <details>
            <summary>Exact arguments</summary>
            {given}
          </details>
        </>
      ) : (
        given
      )}
      <div class="row">
        <button type="button" class="primary" disabled={action.isBusy} onClick={() => decide('approve')}>
          Approve
        </button>
        <button type="button" disabled={action.isBusy} onClick={() => decide('deny')}>
          Deny
        </button>
      </div>
      <small>
        Asked by {agent}. Expires {when(expiresAt)}.
      </small>
      <Outcome of={action} />
    </article>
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
