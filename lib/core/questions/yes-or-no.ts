const words = (list: string) => new Set(list.split(/\s+/));

/** "OK" and "sure" do not count as yes: people say those to acknowledge a reply. */
const YES = words('yes yeah yep y approve approved confirm confirmed proceed ahead ja oui sí sim');
const NO = words('no nope n don dont never deny denied stop cancel leave nein non não');

/** Words that can stand beside a yes or a no without qualifying it. */
const HARMLESS =
  words(`i m am t it that this them those the please go do just really anyway now thanks thank you fine
  ok okay sure is s delete remove send make change all and of course`);

const UNSPACED_YES = /^(好的?)?(是的?|可以|确认|确定|同意|批准|删除?吧?|はい)+$/;
const UNSPACED_NO = /^(不[要用行]?|别|否|取消|拒绝|いいえ)+(删除?|发送?)?了?$/;

/** Returns undefined unless the message is plainly yes or no. "Yes, but only the old ones" is neither. */
export function yesOrNo(message: string): boolean | undefined {
  if (/[?？]/.test(message)) return undefined;
  const tokens = message.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const isPlainly = (answer: Set<string>) =>
    tokens.some((word) => answer.has(word)) && tokens.every((word) => answer.has(word) || HARMLESS.has(word));
  if (isPlainly(NO) || UNSPACED_NO.test(tokens.join(''))) return false;
  return isPlainly(YES) || UNSPACED_YES.test(tokens.join('')) || undefined;
}
