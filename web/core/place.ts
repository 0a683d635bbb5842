import { State } from './state.ts';
import { stored } from './stored.ts';

/** The app's own address, which is the API's too. */
export const HOME = new URL('.', location.href).href;

/** Such as `['memory', 'file', 'notes/a.md']`. */
export const place = new State(fromHash());
addEventListener('hashchange', () => place.set(fromHash()));

function fromHash(): string[] {
  try {
    return location.hash.split('/').slice(1).map(decodeURIComponent);
  } catch {
    return [];
  }
}

export const linkTo = (...parts: string[]) => `#/${parts.map(encodeURIComponent).join('/')}`;
export const go = (...parts: string[]) => location.assign(linkTo(...parts));

const lastAgent = stored<string>('agent');
export const currentAgent = new State(lastAgent.get() ?? 'main');
currentAgent.listen(() => lastAgent.set(currentAgent.value));

/** Opens a conversation of any agent. */
export function openChat(agent: string, session: string, replyTo = ''): void {
  currentAgent.set(agent);
  location[place.value[0] === 'open' ? 'replace' : 'assign'](linkTo('chat', session, replyTo));
}

export interface ScreenProps {
  agent: string;
  /** The place within the screen. */
  at: string[];
}
