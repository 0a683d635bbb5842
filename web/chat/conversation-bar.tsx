import type { Session } from '../../lib/client/index.ts';
import { api } from '../core/api.ts';
import { kept } from '../core/kept.ts';
import { go, linkTo } from '../core/place.ts';
import { say } from '../core/say.ts';
import { Icon } from '../parts/icon.tsx';
import { Menu } from '../parts/menu.tsx';
import { ask, confirm } from '../parts/sheet.tsx';
import { attempt, toast } from '../parts/toast.tsx';
import { LIST, startConversation } from './conversations.tsx';
import { draftName } from './outbox.ts';

interface Props {
  agent: string;
  session: string;
  /** Undefined until the session has a message. */
  known: Session | undefined;
}

export function ConversationBar({ agent, session, known }: Props) {
  const title = known?.title ?? say(session === 'main' ? 'sessions.main' : 'sessions.new');
  const rename = () =>
    ask({
      title: say('common.rename'),
      label: say('sessions.name'),
      verb: say('common.save'),
      name: 'title',
      value: title,
      save: (typed) =>
        api.call('PATCH /v1/agents/{agent}/sessions/{session}', { agent, session, json: { title: typed } }),
    });
  const reset = () =>
    attempt(async () => {
      await api.call('POST /v1/agents/{agent}/sessions/{session}/reset', { agent, session });
      toast(say('sessions.wasReset'));
    });
  const remove = async () => {
    if (!(await confirm(say('common.askDelete', { title }), say('common.delete'), say('sessions.deleting'))))
      return;
    await attempt(async () => {
      await api.call('DELETE /v1/agents/{agent}/sessions/{session}', { agent, session });
      kept.set(`draft/${draftName(agent, session)}`, undefined);
      go('chat', LIST);
    });
  };
  return (
    <div class="bar">
      <a class="plain narrow" href={linkTo('chat', LIST)} aria-label={say('sessions.title')}>
        <Icon name="list" />
      </a>
      <b class="one-line" dir="auto">
        {title}
      </b>
      <button type="button" class="plain narrow" aria-label={say('sessions.new')} onClick={startConversation}>
        <Icon name="compose" />
      </button>
      {known && (
        <Menu
          title={title}
          choices={[
            { label: say('common.rename'), choose: rename },
            { label: say('sessions.reset'), choose: reset },
            { label: say('common.delete'), isDangerous: true, choose: remove },
            {
              label: say('sessions.forget'),
              isDangerous: true,
              choose: () => go('memory', 'forget', '', session),
            },
          ]}
        />
      )}
    </div>
  );
}
