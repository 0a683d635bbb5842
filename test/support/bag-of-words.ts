import { crc32 } from 'node:zlib';

const SYNONYMS = { automobile: 'car', vehicle: 'car', physician: 'doctor' };

/** Not a model: a bag of words in which a few words mean the same, so that a test can tell a vector's hit from a keyword's. */
export function vectorOf(text, width = 256) {
  const vector = Array(width).fill(0);
  for (const word of text.toLowerCase().match(/[\p{L}\d]{3,}/gu) ?? ['none'])
    vector[crc32(SYNONYMS[word] ?? word) % width] += 1;
  return vector;
}
