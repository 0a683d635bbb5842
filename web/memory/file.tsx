import { useState } from 'preact/hooks';
import { useAction, useData } from '../core/data.ts';
import { go, linkTo } from '../core/place.ts';
import { save } from '../core/save.ts';
import { Markdown } from '../parts/markdown.tsx';
import { Back, Empty, Loaded, Outcome } from '../parts/states.tsx';
import { Editor, unsavedEdit } from './editor.tsx';
import { type Opened, openFile } from './text-file.ts';

export function File({ agent, path }: { agent: string; path: string }) {
  const [data, action] = [useData(path, ['files'], () => openFile(agent, path)), useAction()];
  const [isEditing, setEditing] = useState(unsavedEdit(agent, path) !== undefined);
  const close = () => {
    setEditing(false);
    data.reload();
  };
  return (
    <>
      <Back href={linkTo('memory')}>Notes</Back>
      <h2 class="title">{path}</h2>
      <Loaded data={data}>
        {(file) =>
          isEditing ? (
            <Editor agent={agent} path={path} file={file} onClose={close} />
          ) : (
            <>
              <div class="row tight">
                {file.text !== undefined && (
                  <button type="button" class="primary" onClick={() => setEditing(true)}>
                    Edit
                  </button>
                )}
                <a class="button" href={linkTo('memory', 'history', path)}>
                  History
                </a>
                <button type="button" onClick={() => save(path, file.bytes)}>
                  Download
                </button>
                <button type="button" class="danger" onClick={() => go('memory', 'forget', path)}>
                  Forget
                </button>
              </div>
              <Outcome of={action} />
              <Content path={path} file={file} />
            </>
          )
        }
      </Loaded>
    </>
  );
}

function Content({ path, file: { text } }: { path: string; file: Opened }) {
  if (!text) return <Empty title={text === undefined ? 'This file is not text' : 'This file is empty'} />;
  return (
    <div class="card">
      {/\.(md|markdown)$/i.test(path) ? <Markdown text={text} breaks={false} /> : <pre>{text}</pre>}
    </div>
  );
}
