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

/** A link to a place of any agent. Following it makes that agent the current one. */
export const linkToAgent = (agent: string, ...parts: string[]) => linkTo('agent', agent, ...parts);

/** A notification names an agent and a session as `open/AGENT/SESSION`. */
function followAgentLink(): void {
  const [first, agent, ...rest] = place.value;
  if (!agent || (first !== 'agent' && first !== 'open')) return;
  const parts = first === 'open' ? ['chat', ...rest] : rest;
  history.replaceState(null, '', linkTo(...parts));
  currentAgent.set(agent);
  place.set(parts);
}
place.listen(followAgentLink);
followAgentLink();

/** In search and recall, an exchange of a conversation has a path such as `session:main/12`. */
export const sessionIn = (path: string) => /^session:([^/]+)\/(\d+)$/.exec(path)?.slice(1);

/** A link to a line of a file, or to an exchange. */
export function linkToSource(path: string, line: number): string {
  const exchange = sessionIn(path);
  return exchange ? linkTo('chat', ...exchange) : linkTo('memory', 'file', path, String(line));
}

export interface ScreenProps {
  agent: string;
  /** The place within the screen. */
  at: string[];
}

/** The address may hold a search or a note's name, which the next user must not be left with. */
export function goHome(): void {
  history.replaceState(null, '', HOME);
  currentAgent.set('main');
  place.set([]);
}
