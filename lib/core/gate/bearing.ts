import { keyTermsOf } from '../../text/terms.ts';
import type { Ruling } from './rulings.ts';

export interface Action {
  kind: 'delete' | 'send' | 'change';
  /** What the action is done to: a path, or the addresses in a tool's input. */
  target: string;
  /** What the action says: the tool's name and the strings in its input, or the lines that change. */
  content: string;
}

const VERBS = {
  delete: keyTermsOf(
    'delete deletion remove removal erase wipe trash purge discard destroy retire rm 删除 删掉 移除 清空 削除 löschen supprimer borrar eliminar',
  ),
  send: keyTermsOf(
    'send sent share email mail forward post publish reply contact pay 发送 分享 转发 送信 senden envoyer enviar',
  ),
  change: keyTermsOf('change edit modify rewrite update alter touch 修改 更改 改动 ändern modifier cambiar'),
};

/** Words that name no subject. A ruling that has a verb and only these covers everything. */
const GENERIC =
  keyTermsOf(`never always ever don dont must ask first confirm permission approval approve explicit explicitly check
  without unless anything everything something anyone file folder directory document data thing user owner agent workspace want
  decide decision decided feedback constraint rule correction keep say told tell external outside message md markdown txt
  不要 永远 禁止 文件 件夹 任何 东西 确认 之前 先问`);

const isSpecific = (term: string) => !GENERIC.has(term) && !/^\d{1,2}$/.test(term);

/** Matches a sentence which says that something must not happen, or must stay. */
const FORBIDS =
  /\b(never|not|no|none|cannot|\w+n['’]t|dont|without|must|always|only|keep|kept|stays?|ask|forbid\w*|prohibit\w*|off.limits|alone|preserv\w+|retain\w*|protect\w*|untouch\w+|sacred|nie|niemals|nicht|jamais|pas|nunca)\b|[不别禁勿]|必须|保留|保护|ない/i;

/** Matches a verb followed by "anything" or "any file", with nothing after that to say which. */
const EVERYTHING =
  /\b(?:delet|remov|eras|send|shar|chang|edit)\w*(?:,? (?:or|and|[a-z]+,)\b(?: [a-z]+)??)* (?:anything|everything|(?:any |my |any of my )?(?:files?|folders?|data|documents?))\b(?! (?:in|inside|under|from|of|about|to|with|that|which|named|called|tagged|related|older)\b)/i;

export function forbids(text: string): boolean {
  return (
    FORBIDS.test(text) || [...keyTermsOf(text)].some((term) => VERBS.delete.has(term) || VERBS.send.has(term))
  );
}

/**
 * Whether a ruling is relevant to an action. It errs towards yes: a needless question costs a moment, and a missed one
 * may cost the file.
 */
export function bearsOn({ text, heading }: Ruling, { kind, target, content }: Action): boolean {
  const rulingTerms = [...keyTermsOf(text)];
  const hasVerb = rulingTerms.some((term) => VERBS[kind].has(term));
  const isSubject = (term: string) => isSpecific(term) && !VERBS[kind].has(term);
  // A heading that is a date would match any dated file.
  const headingTerms = [...keyTermsOf(heading.replace(/\d/g, ''))].filter(isSubject);
  const leansOnHeading = headingTerms.length > 0 && /\b(this|these|it|them|here)\b|[这此]/i.test(text);
  if (hasVerb && (EVERYTHING.test(text.slice(0, 500)) || !(rulingTerms.some(isSubject) || leansOnHeading)))
    return true;

  const subject = new Set([...rulingTerms.filter(isSubject), ...headingTerms]);
  const sharedWith = (words: string) => [...keyTermsOf(words)].filter((term) => subject.has(term));
  // A bare number, such as a year, names the target only if the ruling is about this kind of action.
  if (sharedWith(target).some((term) => hasVerb || /\D/.test(term))) return true;
  const shared = sharedWith(content).length;
  return hasVerb ? shared > 0 : shared >= Math.min(3, Math.max(2, subject.size / 3));
}
