import { useState } from 'preact/hooks';
import { ApiError } from '../../lib/client/index.ts';
import { api } from '../core/api.ts';
import { useData } from '../core/data.ts';
import { Refusal } from '../core/explain.ts';
import { go, linkTo } from '../core/place.ts';
import { say, sayIfKnown } from '../core/say.ts';
import { Icon } from '../parts/icon.tsx';
import { ask } from '../parts/sheet.tsx';
import { Empty, Loaded, Section } from '../parts/states.tsx';
import { startEditing } from './edits.ts';
import { openFile } from './text-file.ts';

const PAGE = 100;
const DATED = /^\d{4}-\d\d-\d\d/;

/** Empty for the root, and otherwise with no slash at its end. */
export const folderOf = (path: string) => path.split('/').slice(0, -1).join('/');

export const nameOf = (path: string) => path.replace(/\/$/, '').replace(/.*\//s, '');

/** With its dot. The ".2" of "Plan v1.2" is none. */
export const extensionOf = (path: string) => /\.[a-z][a-z\d]{0,7}$/i.exec(path)?.[0] ?? '';

/** What a file that is in every prompt is for. */
const purposeOf = (path: string) => sayIfKnown(`purpose.${path}`);

/** Folders first, then notes by name, then daily notes with the newest first. */
function inOrder(a: string, b: string): number {
  const [rankA, rankB] = [a, b].map((path) => (path.endsWith('/') ? 0 : DATED.test(nameOf(path)) ? 2 : 1));
  if (rankA !== rankB) return (rankA ?? 0) - (rankB ?? 0);
  return (rankA === 2 ? -1 : 1) * a.localeCompare(b, undefined, { numeric: true });
}

async function createNote(agent: string, folder: string, name: string): Promise<void> {
  const path = [folder, extensionOf(name) ? name : `${name}.md`].filter(Boolean).join('/');
  try {
    await api.call('PUT /v1/agents/{agent}/files/{path}', {
      agent,
      path,
      body: '',
      headers: { 'if-none-match': '*' },
    });
  } catch (error) {
    if (!(error instanceof ApiError) || error.status !== 412) throw error;
    // An empty file is as good as new, and may be our own, whose answer was lost.
    if ((await openFile(agent, path)).text !== '') throw new Refusal(say('problem.exists'));
  }
  startEditing(agent, path, await openFile(agent, path));
  go('memory', 'file', path);
}

export function Folder({ agent, folder, current }: { agent: string; folder: string; current: string }) {
  const [most, setMost] = useState(PAGE);
  const data = useData(folder, ['files'], async () => {
    const { items } = await api.list('GET /v1/agents/{agent}/files', {
      agent,
      query: { folder: `${folder}/` },
    });
    return items.map(({ path }) => path).sort(inOrder);
  });
  const create = () =>
    ask({
      title: say('notes.new'),
      label: say('notes.name'),
      verb: say('common.create'),
      name: 'path',
      save: (name) => createNote(agent, folder, name),
    });
  const rows = (paths: string[]) => (
    <ul class="list">
      {paths.map((path) => (
        <Row key={path} path={path} isCurrent={path === current} />
      ))}
    </ul>
  );
  return (
    <>
      <div class="setting">
        <Trail folder={folder} />
        <button type="button" onClick={create}>
          {say('notes.new')}
        </button>
      </div>
      <Loaded data={data}>
        {(paths) => {
          const [always, others] = [paths.filter(purposeOf), paths.filter((path) => !purposeOf(path))];
          return (
            <>
              {others.length > 0 ? (
                rows(others.slice(0, most))
              ) : (
                <Empty title={say('notes.none')}>{say('notes.noneHint')}</Empty>
              )}
              {others.length > most && (
                <button type="button" onClick={() => setMost(most + PAGE)}>
                  {say('common.more')}
                </button>
              )}
              {always.length > 0 && <Section title={say('notes.always')}>{rows(always)}</Section>}
            </>
          );
        }}
      </Loaded>
      {!folder && (
        <a class="plain" href={linkTo('memory', 'deleted')}>
          {say('notes.deleted')}
        </a>
      )}
    </>
  );
}

function Trail({ folder }: { folder: string }) {
  const names = folder ? folder.split('/') : [];
  return (
    <nav class="trail" aria-label={say('notes.folders')}>
      {[say('notes.all'), ...names].map((name, depth) =>
        depth === names.length ? (
          <b dir="auto">{name}</b>
        ) : (
          <>
            <a href={linkTo('memory', 'folder', names.slice(0, depth).join('/'))}>{name}</a>
            {' / '}
          </>
        ),
      )}
    </nav>
  );
}

function Row({ path, isCurrent }: { path: string; isCurrent: boolean }) {
  const isFolder = path.endsWith('/');
  return (
    <li>
      <a
        class="with-icon"
        href={isFolder ? linkTo('memory', 'folder', path.slice(0, -1)) : linkTo('memory', 'file', path)}
        aria-current={isCurrent && 'page'}
      >
        <Icon name={isFolder ? 'folder' : 'note'} />
        <span>
          <bdi>{nameOf(path)}</bdi>
          <small>{purposeOf(path)}</small>
        </span>
      </a>
    </li>
  );
}
