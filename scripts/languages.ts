// What keyword search takes from two large packages. It is built into dist/, and imported as `#languages`.
// Each part is required on first use, so a program pays only for the scripts that it meets.

type Stemmer = () => (word: string) => string;

export const arabic: Stemmer = () => require('@orama/stemmers/arabic').stemmer;
export const french: Stemmer = () => require('@orama/stemmers/french').stemmer;
export const german: Stemmer = () => require('@orama/stemmers/german').stemmer;
export const greek: Stemmer = () => require('@orama/stemmers/greek').stemmer;
export const hindi: Stemmer = () => require('@orama/stemmers/indian').stemmer;
export const italian: Stemmer = () => require('@orama/stemmers/italian').stemmer;
export const russian: Stemmer = () => require('@orama/stemmers/russian').stemmer;
export const spanish: Stemmer = () => require('@orama/stemmers/spanish').stemmer;
export const tamil: Stemmer = () => require('@orama/stemmers/tamil').stemmer;
export const ukrainian: Stemmer = () => require('@orama/stemmers/ukrainian').stemmer;

/** OpenCC's tables, each as `from to|from to`: Taiwan's and Hong Kong's variants, then Traditional to Simplified. */
export const chineseTables = (): string[] => [
  require('opencc-js/dict/TWVariantsRev').default,
  require('opencc-js/dict/HKVariantsRev').default,
  require('opencc-js/dict/TSCharacters').default,
];
