import { searchKeysOf } from '../../text/search-terms.ts';
import type { Ranked } from './search/ranking.ts';

/** A line that has this share of a message's words, or this many of them, is about the same thing. */
const ENOUGH_SHARE = 1 / 3;
const ENOUGH_TERMS = 3;

/** Words that people use to ask about anything, and that say nothing of the subject. */
const VAGUE =
  searchKeysOf(`progress update status news know remember tell say said think want need like get got go going
  make let help good great fine sure right well now today time thing one way new user agent morning evening night
  进展 进度 情况 知道 记得 告诉 现在 今天 一个 觉得 需要 帮我`);

/**
 * Scores only order the lines: the best of a bad lot still scores highest. This says whether a line bears
 * on a message at all. `background` gives the subject of a message that has none, such as "and the other one?".
 */
export function relevanceTo(
  message: string,
  background: string,
  enoughSimilarity: number,
): (line: Ranked) => boolean {
  const specific = (text: string) => [...searchKeysOf(text)].filter((term) => !VAGUE.has(term));
  const [own, around] = [specific(message), specific(background)];
  // A name here is a capitalised word, a number, or a word in a script that has no capitals to mark its names.
  const names = specific(
    message.match(/(?<![.!?]\s|^)\b\p{Lu}[\p{L}\p{N}]+|\S*\d\S{2,}|[^\P{L}\p{Cased}]+/gu)?.join(' ') ?? '',
  );
  const covers = (terms: string[], line: Ranked) => {
    const shared = terms.filter((term) => line.terms.has(term)).length;
    return shared >= ENOUGH_TERMS || (shared > 0 && shared >= terms.length * ENOUGH_SHARE);
  };
  return (line) =>
    covers(own, line) ||
    (own.length < 3 && covers(around, line)) ||
    names.some((name) => line.terms.has(name)) ||
    (own.length + around.length > 0 && line.similarity >= enoughSimilarity);
}
