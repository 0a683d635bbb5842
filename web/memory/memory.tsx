import { useRef } from 'preact/hooks';
import { go, linkTo, type ScreenProps } from '../core/place.ts';
import { say } from '../core/say.ts';
import { Panes } from '../parts/panes.tsx';
import { Found, SearchBox } from '../parts/search.tsx';
import { Tabs } from '../parts/states.tsx';
import { Deleted } from './deleted.tsx';
import { Dreams } from './dreams.tsx';
import { File } from './file.tsx';
import { Folder, folderOf } from './folder.tsx';
import { Forget } from './forget.tsx';
import { History } from './history.tsx';
import { FollowLink } from './note.tsx';

const LISTS = ['', 'folder', 'search', 'deleted', 'dreams'];

export function Memory({ agent, at: [view = '', word = '', more = ''] }: ScreenProps) {
  // The list stays as it was while something is open from it, so Back returns to the same search or folder.
  const last = useRef(['folder', folderOf(word)]);
  if (LISTS.includes(view)) last.current = [view, word];
  if (view === 'forget' && !word && !more) last.current = [view, ''];
  const [list = '', listed = ''] = last.current;
  const back = linkTo('memory', list, listed);
  const tab = ['dreams', 'forget'].indexOf(list) + 1;
  return (
    <Panes
      opened={linkTo(view, word, more)}
      hint={tab === 0 ? say('notes.hint') : ''}
      list={
        <>
          <Tabs
            current={tab}
            tabs={[
              [say('notes.title'), linkTo('memory')],
              [say('dreams.title'), linkTo('memory', 'dreams')],
              [say('forget.title'), linkTo('memory', 'forget')],
            ]}
          />
          {tab === 0 && (
            <SearchBox
              label={say('notes.search')}
              value={list === 'search' ? listed : ''}
              onSearch={(query) => (query ? go('memory', 'search', query) : go('memory'))}
            />
          )}
          {list === 'search' && <Found agent={agent} query={listed} within="all" />}
          {(list === '' || list === 'folder') && (
            <Folder key={listed} agent={agent} folder={listed} current={word} />
          )}
          {list === 'deleted' && <Deleted agent={agent} />}
          {list === 'dreams' && <Dreams agent={agent} />}
          {list === 'forget' && <Forget agent={agent} />}
        </>
      }
      detail={
        (view === 'file' && <File agent={agent} path={word} line={Number(more)} back={back} />) ||
        (view === 'link' && <FollowLink agent={agent} from={word} target={more} />) ||
        (view === 'history' && <History agent={agent} path={word} />) ||
        (view === 'forget' && (word || more) && (
          <Forget agent={agent} whole={word ? { path: word } : { session: more }} />
        ))
      }
    />
  );
}
