import { SECOND } from '../../platform/clock.ts';
import type { ThreadTask } from '../../platform/threads.ts';
import { keyTermsOf } from '../../text/terms.ts';

export interface ToolSearch {
  query: string;
  tools: { name: string; description: string }[];
}

export const toolScoring: ThreadTask<ToolSearch, number[]> = {
  name: 'connector-tool-scores',
  activity: 'Searching the tools',
  deadlineMs: 20 * SECOND,
  run: scoresOf,
};

/** A term of the query counts twice in a tool's name, and once in its description. */
export function scoresOf({ query, tools }: ToolSearch): number[] {
  const wanted = termsIn(query);
  const shared = (text: string) => [...termsIn(text)].filter((term) => wanted.has(term)).length;
  return tools.map(({ name, description }) => 2 * shared(name) + shared(description));
}

const termsIn = (text: string) => keyTermsOf(text.replace(/(?<=\p{Ll})(?=\p{Lu})/gu, ' '));
