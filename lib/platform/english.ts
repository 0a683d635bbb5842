const wordsIn = (list: string) => new Set(list.trim().split(/\s+/));

/** Common English words that are not also common in a neighbouring language. */
const ENGLISH = wordsIn(`
  the and you your that this these those with what which who whom whose when where why how did does have has
  had are were been would could should can about from they them their she his him our it its my not there
  to of for at if or but just get got out some any
`);

/** The commonest words of other languages in the Latin script, less those that English has too. */
const FOREIGN = wordsIn(`
  der das und ist nicht ich du wir sie ein eine einen einem mein meine meinen meiner meinem dein mit zu zum zur
  auf wann wie wo wer warum welche welcher habe hast haben bei beim von vom im dem des auch noch nach mir mich
  bitte danke wird sind kann muss heute morgen gibt uhr um es
  le les une est je tu nous vous mon mes avec dans pas que qui quand quel quelle quoi sur au aux ce et il elle
  chez suis de la un en
  el los las una unos por para con mi mis del lo su tengo donde cuando como muy pero hola gracias
  di che non sono mio mia della nel gli quando cosa ho uma meu minha com em os onde eu
  het een ik niet mijn zijn wat waar wanneer voor op naar heb
  och att jag jeg det ikke inte og hvad hva vad har til
  jest nie na moja mam czy jak gdzie kiedy jsem kde kdy co
  bir ve bu ne benim nerede yang saya tidak apa itu ini dengan ada ke kapan
  ei ja minun az egy hogy nem este sunt
`);

/**
 * Whether an English-only model can read a text. A few words with no sign of any language pass. The guess is
 * rough, so it may choose a ranking and nothing more.
 */
export function mayBeEnglish(text: string): boolean {
  const letters = text.match(/\p{L}/gu)?.length ?? 0;
  const latin = text.match(/\p{Script=Latin}/gu)?.length ?? 0;
  // One Chinese character says as much as several Latin letters.
  if (latin <= 3 * (letters - latin)) return false;

  const words = text.match(/[\p{L}\p{M}]+/gu) ?? [];
  const lower = words.map((word) => word.toLowerCase());
  const english = lower.filter((word) => ENGLISH.has(word)).length;
  // A name with an accent, or one such as "Los Angeles", stands in English text too.
  const foreign = words.filter((word, place) =>
    /^\p{Lu}/u.test(word)
      ? place === 0 && FOREIGN.has(word.toLowerCase())
      : FOREIGN.has(word) || /[^a-z]/i.test(word),
  ).length;
  return foreign === 0 || english >= foreign;
}
