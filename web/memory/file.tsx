import { api } from '../core/api.ts';
import { useData } from '../core/data.ts';
import { go, linkTo } from '../core/place.ts';
import { save } from '../core/save.ts';
import { say } from '../core/say.ts';
import { Menu } from '../parts/menu.tsx';
import { ask } from '../parts/sheet.tsx';
import { Back, Loaded } from '../parts/states.tsx';
import { attempt, toast } from '../parts/toast.tsx';
import { Editor } from './editor.tsx';
import { startEditing, useEdit } from './edits.ts';
import { extensionOf, folderOf, nameOf } from './folder.tsx';
import { Note } from './note.tsx';
import { type Opened, openFile } from './text-file.ts';

interface Props {
  agent: string;
  path: string;
  /** The line to open at, counted from 1. */
  line: number;
  back: string;
}

export function File({ agent, path, line, back }: Props) {
  const [data, [edit]] = [useData(path, ['files'], () => openFile(agent, path)), useEdit(agent, path)];
  const file = data.value;
  return (
    <>
      <Back href={back}>{say(back.includes('/search/') ? 'search.results' : 'notes.title')}</Back>
      <div class="setting">
        <h2 class="title" dir="auto">
          {nameOf(path)}
          <small>{folderOf(path)}</small>
        </h2>
        {file && !edit && <Actions agent={agent} path={path} file={file} back={back} />}
      </div>
      {edit ? (
        <Editor agent={agent} path={path} edit={edit} onSaved={data.reload} />
      ) : (
        <Loaded data={data}>
          {(opened) => <Note agent={agent} path={path} file={opened} line={line} />}
        </Loaded>
      )}
    </>
  );
}

function Actions({ agent, path, file, back }: Omit<Props, 'line'> & { file: Opened }) {
  const rename = () =>
    ask({
      title: say('notes.rename'),
      label: say('notes.path'),
      verb: say('common.save'),
      name: 'to',
      value: path,
      async save(typed) {
        const to = extensionOf(typed) ? typed : typed + extensionOf(path);
        if (to !== path) await api.call('POST /v1/agents/{agent}/move', { agent, json: { from: path, to } });
        location.replace(linkTo('memory', 'file', to));
      },
    });
  const restore = async () => {
    const { items } = await api.list('GET /v1/agents/{agent}/versions/{path}', { agent, path }, 2);
    const version = items.find(({ deleted }) => !deleted)?.id ?? '';
    await api.call('POST /v1/agents/{agent}/restore', { agent, json: { path, version } });
  };
  const remove = () =>
    attempt(async () => {
      await api.call('DELETE /v1/agents/{agent}/files/{path}', { agent, path });
      location.replace(back);
      toast(say('notes.wasDeleted', { name: nameOf(path) }), restore);
    });
  return (
    <div class="inline fixed">
      {file.text !== undefined && (
        <button type="button" class="primary" onClick={() => startEditing(agent, path, file)}>
          {say('common.edit')}
        </button>
      )}
      <Menu
        title={nameOf(path)}
        choices={[
          { label: say('notes.rename'), choose: rename },
          { label: say('common.history'), choose: () => go('memory', 'history', path) },
          { label: say('common.download'), choose: () => save(path, file.bytes) },
          { label: say('common.delete'), isDangerous: true, choose: remove },
          { label: say('forget.forGood'), isDangerous: true, choose: () => go('memory', 'forget', path) },
        ]}
      />
    </div>
  );
}
