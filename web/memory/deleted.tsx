import type { DeletedFile } from '../../lib/client/index.ts';
import { api } from '../core/api.ts';
import { useData } from '../core/data.ts';
import { go, linkTo } from '../core/place.ts';
import { say } from '../core/say.ts';
import { when } from '../core/words.ts';
import { Empty, Loaded, Section } from '../parts/states.tsx';
import { attempt } from '../parts/toast.tsx';

const MOST = 1000;

export function Deleted({ agent }: { agent: string }) {
  const data = useData(agent, ['files'], () =>
    api.list('GET /v1/agents/{agent}/deleted-files', { agent }, MOST),
  );
  const restore = ({ path, version }: DeletedFile) =>
    attempt(async () => {
      await api.call('POST /v1/agents/{agent}/restore', { agent, json: { path, version } });
      go('memory', 'file', path);
    });
  return (
    <Section title={say('notes.deleted')}>
      <Loaded data={data}>
        {({ items }) =>
          items.length === 0 ? (
            <Empty title={say('notes.noneDeleted')} />
          ) : (
            items
              .toSorted((a, b) => b.deletedAt.localeCompare(a.deletedAt))
              .map((file) => (
                <article key={file.path} class="card" aria-label={file.path}>
                  <b dir="auto">{file.path}</b>
                  <small>{say('notes.deletedAt', { when: when(file.deletedAt) })}</small>
                  <div class="row quiet-actions">
                    <button type="button" class="plain" onClick={() => restore(file)}>
                      {say('notes.restore')}
                    </button>
                    <a class="plain" href={linkTo('memory', 'history', file.path)}>
                      {say('common.history')}
                    </a>
                    <a class="plain" href={linkTo('memory', 'forget', file.path)}>
                      {say('forget.forGood')}
                    </a>
                  </div>
                </article>
              ))
          )
        }
      </Loaded>
    </Section>
  );
}
