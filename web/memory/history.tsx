import { useState } from 'preact/hooks';
import type { Version } from '../../lib/client/index.ts';
import { useAction } from '../core/action.ts';
import { api } from '../core/api.ts';
import { useData, usePages } from '../core/data.ts';
import { go, linkTo } from '../core/place.ts';
import { say } from '../core/say.ts';
import { when, whoIs } from '../core/words.ts';
import { Diff } from '../parts/diff.tsx';
import { Back, Loaded, More, Outcome } from '../parts/states.tsx';

interface Props {
  agent: string;
  path: string;
}

export function History({ agent, path }: Props) {
  const data = usePages(path, ['files'], (most) =>
    api.list('GET /v1/agents/{agent}/versions/{path}', { agent, path }, most),
  );
  return (
    <>
      <Back href={linkTo('memory', 'file', path)}>{path}</Back>
      <h2 class="title">{say('common.history')}</h2>
      <Loaded data={data}>
        {(items) => (
          <>
            {items.map((version, index) => (
              <Entry key={version.id} agent={agent} path={path} version={version} isCurrent={index === 0} />
            ))}
            <More of={data} />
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
        <small>{deleted ? say('notes.deletedAt', { when: when(createdAt) }) : when(createdAt)}</small>{' '}
        {isCurrent && <span class="tag">{say('history.current')}</span>}
      </summary>
      {isOpen && <Change {...file} version={id} />}
      {!isCurrent && !deleted && (
        <button type="button" onClick={() => action.run(restore)}>
          {say('history.restore')}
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
