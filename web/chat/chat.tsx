import { linkTo, type ScreenProps } from '../core/place.ts';
import { say } from '../core/say.ts';
import { Panes, useWide } from '../parts/panes.tsx';
import { Conversation } from './conversation.tsx';
import { ConversationBar } from './conversation-bar.tsx';
import { Conversations, LIST, useSessions } from './conversations.tsx';

export function Chat({ agent, at: [given, position] }: ScreenProps) {
  const [sessions, isWide] = [useSessions(agent), useWide()];
  const session = given === LIST ? (isWide ? 'main' : undefined) : given || 'main';
  const known = sessions.value?.find(({ id }) => id === session);
  const focus = Number(position) > 0 ? Number(position) : undefined;
  return (
    <Panes
      list={<Conversations agent={agent} sessions={sessions} current={session} />}
      opened={linkTo(session ?? '', String(focus))}
      hint={say('sessions.title')}
      detail={
        session && (
          <>
            <ConversationBar agent={agent} session={session} known={known} />
            <Conversation agent={agent} session={session} focus={focus} />
          </>
        )
      }
    />
  );
}
