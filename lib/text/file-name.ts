import { slice } from './text.ts';

const MAX_NAME_CHARS = 255;

/**
 * A stranger's name for a file, made fit to show and to save under. It loses its folders, and the characters that
 * could drive a terminal or make "fdp.exe" read as "exe.pdf". Returns undefined if nothing is left.
 */
export function plainFileName(given: string): string | undefined {
  const name = (given.split(/[/\\]/).at(-1) ?? '')
    .replace(/[\p{Cc}\p{Zl}\p{Zp}]/gu, ' ')
    .replace(/[\p{Bidi_Control}\p{Cs}\ufeff]/gu, '')
    .normalize()
    .trim();
  return /^\.*$/.test(name) ? undefined : slice(name, 0, MAX_NAME_CHARS);
}
