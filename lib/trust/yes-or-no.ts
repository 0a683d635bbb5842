const words = (list: string) => new Set(list.split(/\s+/));

const YES = words(
  'yes yeah yep y ok okay sure approve approved confirm confirmed proceed ahead ja oui sí sim',
);
const NO = words('no nope n don dont not never deny denied stop cancel nein non não');

/** Words that can stand beside a yes and leave it a plain one. */
const HARMLESS =
  words(`i m am it that this them those the please go do just really anyway now thanks thank you fine
  is s delete remove send make change all and of course`);

const UNSPACED_YES = /^(是的?|好的?|可以|确认|确定|同意|批准|删除?吧?|はい)+$/;
const UNSPACED_NO = /^(不|别|否|取消|拒绝|いいえ)/;

/** Undefined unless the message is plainly one or the other. "Yes, but only the old ones" is no yes. */
export function yesOrNo(message: string): boolean | undefined {
  const said = message.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  if (NO.has(said[0] ?? '') || UNSPACED_NO.test(said[0] ?? '')) return false;
  if (/[?？]/.test(message)) return undefined;
  const plain =
    said.some((word) => YES.has(word)) && said.every((word) => YES.has(word) || HARMLESS.has(word));
  return plain || UNSPACED_YES.test(said.join('')) || undefined;
}
