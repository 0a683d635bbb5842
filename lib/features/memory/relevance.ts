import { searchKeysOf } from '../../text/search-terms.ts';
import { isClose, type Ranked } from './search/ranking.ts';
import { isAnswer, isPlausible } from './search/rerank.ts';

/** A line that has this share of a message's words, or this many of them, is about the same thing. */
const ENOUGH_SHARE = 1 / 3;
const ENOUGH_TERMS = 3;

/** A line that shares the message's words need be only this close in meaning, if the reranker does not reject it. */
const CLOSE_WITH_WORDS = 0.7;

/** A shorter message that has no subject and asks nothing is a greeting or an acknowledgement. */
const FOLLOW_UP_WORDS = 4;

/** Words that people use to ask about anything, and that say nothing of the subject. */
const VAGUE =
  searchKeysOf(`progress update status news know remember tell say said think want need like get got go going
  make let help good great fine sure right well now today time thing one way new user agent morning evening night
  进展 进度 情况 知道 记得 告诉 现在 今天 一个 觉得 需要 帮我`);

const specific = (text: string) => [...searchKeysOf(text)].filter((term) => !VAGUE.has(term));

export const hasSubject = (message: string) => specific(message).length > 0;

/** Whether a message may lean on the last exchange for its subject, as "and the other one?" and "who fixed it?" do. */
export function mayFollowUp(message: string): boolean {
  const subjects = specific(message).length;
  if (/[?？؟]/.test(message)) return subjects <= 1;
  return subjects === 0 && message.trim().split(/\s+/).length >= FOLLOW_UP_WORDS;
}

export interface Relevance {
  /** The line is reason enough to attach notes to the message. */
  bears(line: Ranked): boolean;
  /** The line is worth its place beside one that bears on the message. */
  mayHelp(line: Ranked): boolean;
}

/**
 * Scores only order the lines: the best of a bad lot still scores highest. This says whether a line bears
 * on a message at all. `background` gives the subject of a message that has none, such as "and the other one?".
 */
export function relevanceTo(message: string, background: string): Relevance {
  const [own, around] = [specific(message), specific(background)];
  // A name here is a capitalised word, a number, or a word in a script that has no capitals to mark its names.
  const names = specific(
    message.match(/(?<![.!?]\s|^)\b\p{Lu}[\p{L}\p{N}]+|\S*\d\S{2,}|[^\P{L}\p{Cased}]+/gu)?.join(' ') ?? '',
  );
  const covers = (terms: string[], line: Ranked) => {
    const shared = terms.filter((term) => line.terms.has(term)).length;
    return shared >= ENOUGH_TERMS || (shared > 0 && shared >= terms.length * ENOUGH_SHARE);
  };
  const sharesWords = (line: Ranked) =>
    covers(own, line) ||
    (own.length < 3 && covers(around, line)) ||
    names.some((name) => line.terms.has(name));
  const resembles = (line: Ranked) => sharesWords(line) || (own.length + around.length > 0 && isClose(line));

  // A reranker is trained on questions. It scores a statement's best line as low as it does small talk's, so
  // between rejecting a line and being sure of it, it needs the words or the vector to agree.
  const isBackedUp = (line: Ranked) =>
    isClose(line) || (sharesWords(line) && (line.closeness ?? 1) >= CLOSE_WITH_WORDS);
  return {
    bears: (line) =>
      line.fit === undefined ? resembles(line) : isAnswer(line) || (isPlausible(line) && isBackedUp(line)),
    mayHelp: (line) => resembles(line) || isPlausible(line),
  };
}
