import { linkTo, type ScreenProps } from '../core/place.ts';
import { Tabs } from '../parts/states.tsx';
import { Dreams } from './dreams.tsx';
import { File } from './file.tsx';
import { Forget } from './forget.tsx';
import { History } from './history.tsx';
import { Notes } from './notes.tsx';

export function Memory({ agent, at: [view = '', word = ''] }: ScreenProps) {
  if (view === 'file') return <File key={word} agent={agent} path={word} />;
  if (view === 'history') return <History key={word} agent={agent} path={word} />;
  const current = ['dreams', 'forget'].indexOf(view) + 1;
  return (
    <>
      <Tabs
        label="Views"
        current={current}
        tabs={[
          ['Notes', linkTo('memory')],
          ['Dreams', linkTo('memory', 'dreams')],
          ['Forget', linkTo('memory', 'forget')],
        ]}
      />
      {current === 0 && <Notes agent={agent} query={view === 'search' ? word : ''} />}
      {current === 1 && <Dreams agent={agent} />}
      {current === 2 && <Forget key={word} agent={agent} path={word} />}
    </>
  );
}
