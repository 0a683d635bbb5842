import { useState } from 'preact/hooks';
import type { Version } from '../../lib/client/index.ts';
import { api } from '../core/api.ts';
import { useAction, useData } from '../core/data.ts';
import { go, linkTo } from '../core/place.ts';
import { when, whoIs } from '../core/words.ts';
import { Diff } from '../parts/diff.tsx';
import { Back, Loaded, Outcome } from '../parts/states.tsx';

const MOST = 200;

interface Props {
  agent: string;
  path: string;
}

export function History({ agent, path }: Props) {
  const data = useData(path, ['files'], () =>
    api.list('GET /v1/agents/{agent}/versions/{path}', { agent, path }, MOST),
  );
  return (
    <>
      <Back href={linkTo('memory', 'file', path)}>{path}</Back>
      <h2 class="title">History</h2>
      <Loaded data={data}>
        {({ items, nextCursor }) => (
          <>
            {items.map((version, index) => (
              <Entry key={version.id} agent={agent} path={path} version={version} isCurrent={index === 0} />
            ))}
            {nextCursor && (
              <p class="note">
                These are the latest {MOST}. The command <code>wakeful history</code> has the rest.
              </p>
            )}
          </>
        )}
      </Loaded>
    </>
  );
}

function Entry({
  version: { id, author, createdAt, deleted },
  isCurrent,
  ...file
}: Props & { version: Version; isCurrent: boolean }) {
  const [[isOpen, setOpen], action] = [useState(isCurrent), useAction()];
  const restore = () =>
    api
      .call('POST /v1/agents/{agent}/restore', { agent: file.agent, json: { path: file.path, version: id } })
      .then(() => go('memory', 'file', file.path));
  return (
    <details class="card" open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <b>{whoIs(author)}</b>{' '}
        <small>
          {deleted && 'deleted it '}
          {when(createdAt)}
        </small>{' '}
        {isCurrent && <span class="tag">Current</span>}
      </summary>
      {isOpen && <Change {...file} version={id} />}
      {!isCurrent && !deleted && (
        <button type="button" onClick={() => action.run(restore)}>
          Restore this version
        </button>
      )}
      <Outcome of={action} />
    </details>
  );
}

function Change({ agent, path, version }: Props & { version: string }) {
  const data = useData(version, [], () =>
    api.call('GET /v1/agents/{agent}/diff/{path}', { agent, path, query: { version } }),
  );
  return <Loaded data={data}>{({ diff }) => <Diff text={diff} />}</Loaded>;
}
