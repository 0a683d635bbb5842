import { expect, test } from 'vitest';
import { linePrint } from '../../lib/core/lifecycle/forget/prints.ts';
import { formsOf, rangesOf, searchKeysOf, searchTermsOf, sharedTerms } from '../../lib/text/search-terms.ts';
import { wordingOf } from '../../lib/text/terms.ts';

const finds = (query, line) => sharedTerms(line, formsOf(query)).length > 0;
const groupsIn = (text) => text.split(/\s*[,\n]\s*/).map((group) => group.split(' '));
const pairsIn = (text) =>
  groupsIn(text).flatMap((group) => group.flatMap((a) => group.flatMap((b) => (a === b ? [] : [[a, b]]))));
const marked = (query, text) => rangesOf(text, formsOf(query)).map((range) => text.slice(...range));

test('spellings of one word give the same terms', () => {
  const spellings = `Łódź Lodz, Gartenstraße Gartenstrasse GARTENSTRAẞE, Søren Soren, Đà Da, Ærø aero, cœur coeur
    Þór Thor, İstanbul ISTANBUL ıstanbul, Nguyễn Nguyen, Hawaiʻi Hawaii, Zahn\u00adarzt Zahnarzt, мёд мед, за́мок замок
    οδός ΟΔΟΣ οδοσ, Αθήνα αθηνα, مُحَمَّد محمد محـمد, أحمد احمد, المدرسة المدرسه, مستشفى مستشفي, کتاب كتاب, ٢٠٢٦ ۲۰۲۶ 2026
    שָׁלוֹם שלום, ｶﾞｲﾄﾞ ガイド, 牙醫 牙医, 臺灣 台灣 台湾, 頭髮 头发, 裡面 裏面 里面, 麵條 面条, 看著 看着, 這麼 这么, 乾淨 干净`;

  for (const [a, b] of pairsIn(spellings)) expect(searchTermsOf(a), `${a} ${b}`).toEqual(searchTermsOf(b));
});

test('forms of one word find each other', () => {
  const forms = `стоматолог стоматологу стоматологом, музей музея, банан бананы, мед мёда, лікар лікаря лікарю
    γιατρός γιατρού γιατροί, كتاب الكتاب والكتاب بالكتاب, طبيب للطبيب, ספר הספר בספר, किताब किताबें किताबों
    Haus Häuser Hauses Häusern, Termin Termine Terminen, Zahnarzt Zahnärzte, Kind Kinder, Müller Mueller
    cheval chevaux, réunion réunions, manger mangé, médico médica médicos, hablar hablamos, ciudad ciudades
    appuntamento appuntamenti, service servicing`;

  expect(pairsIn(forms).filter(([query, line]) => !finds(query, line))).toEqual([]);
  expect(finds('Kind', 'Am Montag holen wir die Kinder in Bonn ab, was also an uns liegt')).toBe(true);
  expect(finds('Haus', 'We looked at two of the Häuser')).toBe(true);
  expect(finds('Häuser', 'We looked at the Haus')).toBe(true);
});

test('marks that make another word are kept, and English is not stemmed as German', () => {
  const different = 'काम कम, दिन दान, ป่า ปา, かき かぎ, ハン パン バン, йод иод';

  for (const [a, b] of pairsIn(different)) expect(searchKeysOf(a), `${a} ${b}`).not.toEqual(searchKeysOf(b));
  expect(finds('boiler', 'Boil the eggs')).toBe(false);
  expect(finds('corn', 'The shop on the corner')).toBe(false);
  expect([...searchKeysOf('什麼'), ...searchKeysOf('什么'), ...searchKeysOf('沒有')]).toEqual([]);
});

test('ranges point at the words as they were written', () => {
  expect(marked('the lodz boilers', '🔥 The Boiler in Łódź')).toEqual(['Boiler', 'Łódź']);
  expect(marked('Haus', 'Zwei Ha\u0308user')).toEqual(['Ha\u0308user']);
  expect(marked('牙医预约', '週五的牙醫預約改了')).toEqual(['牙醫預約']);
  expect(marked('ガイド', 'このｶﾞｲﾄﾞです')).toEqual(['ｶﾞｲﾄﾞ']);
  expect(marked('ข้าว', 'กินข้าวเย็น')).toEqual(['ข้าว']);
});

test('what is compared or fingerprinted is not folded as search is', () => {
  expect(wordingOf('Maße: мёд стоматологу, 後')).toBe('maße мёд стоматологу 後');
  expect(linePrint('Łódź: мёд у стоматолога, 牙醫')).toBe('790f42b2255d1c42');
});
