/** Finds a catalogue by language and script, so `zh-TW` gets `zh-Hant`. A tag with a region keeps that region's dates. */
export function chooseCatalogue<Catalogue>(
  catalogues: [[string, Catalogue], ...[string, Catalogue][]],
  language: string | null,
): [locale: string, Catalogue] {
  if (language === null) return catalogues[0];
  const found = catalogues.find(([tag]) => writingOf(tag) === writingOf(language));
  if (!found) return catalogues[0];
  return new Intl.Locale(language).region ? [language, found[1]] : found;
}

function writingOf(tag: string): string {
  const { language, script } = new Intl.Locale(tag).maximize();
  return `${language}-${script}`;
}
