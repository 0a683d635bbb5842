import { notes } from '../../core/runs/notes.ts';
import { withoutQuotes } from '../../core/runs/owners-words.ts';
import type { ToolContext } from '../../core/runs/tool.ts';
import { entriesOfTurn } from '../../core/runs/transcript.ts';
import { credentialsIn, withoutCredentials } from '../../text/credentials.ts';
import { shortened } from '../../text/text.ts';
import { paragraphs } from './page.ts';
import { ownWordsIn, pagesFitForReader } from './pages-read.ts';
import withWords from './prompts/brief.md';
import withoutWords from './prompts/brief-without-words.md';

export const MAX_QUESTION_CHARS = 2000;
const MAX_PAGES = 10;
const MAX_ADDRESS_CHARS = 2000;

export interface Brief {
  /** All that the reader is told. */
  text: string;
  /** The words in it that say what to find out. There may be none. */
  question: string;
}

/**
 * A clean model writes the brief itself. A tainted one could put private data in it, so code makes it instead, from
 * the unlabelled messages of this turn and the latest pages fetched. Returns undefined if there are neither.
 * Keys of known shapes are left out of either brief.
 */
export function briefFor(written: string, { trust, journal, runId, kind }: ToolContext): Brief | undefined {
  if (trust === 'trusted') {
    const question = withoutCredentials(written);
    return { text: question, question };
  }

  const typed = ownWordsIn(entriesOfTurn(journal, runId)).map((text) =>
    withoutQuotes(kind.background ? beforeNews(text) : text),
  );
  const question = shortened(withoutCredentials(typed.join('\n\n').trim()), MAX_QUESTION_CHARS);
  const fetched = pagesFitForReader(journal).flatMap(({ urls }) => urls);
  // Sorting them keeps the order in which the model fetched them from saying anything.
  const pages = [...new Set(fetched)]
    .filter((url) => url.length <= MAX_ADDRESS_CHARS && credentialsIn(url).length === 0)
    .slice(-MAX_PAGES)
    .sort();
  if (question === '' && pages.length === 0) return undefined;

  const text = paragraphs(
    (question ? withWords : withoutWords).trim(),
    question,
    pages.length > 0 ? ['These pages were read before, and their links may help:', ...pages].join('\n') : '',
  );
  return { text, question };
}

/** A task's news holds the owner's answers and the results of other work, none of which was written for the web. */
const beforeNews = (text: string) => text.split(`\n${notes.news}\n`, 1).join('');
