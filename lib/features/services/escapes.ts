/** A way of writing characters. `decode` is given each match of `pattern`. */
export interface Escaping {
  pattern: RegExp;
  decode(match: string): string;
}

const fromHex = (digits: string) => String.fromCharCode(Number.parseInt(digits, 16));

/** HTML's names for the ASCII marks. */
const ENTITIES = new Map(
  `amp& lt< gt> quot" apos' excl! num# dollar$ percnt% lpar( rpar) ast* plus+ comma, period. sol/ colon: semi; equals=
  quest? commat@ lsqb[ lbrack[ bsol\\ rsqb] rbrack] hat^ lowbar_ grave\` lcub{ lbrace{ verbar| vert| rcub} rbrace}`
    .split(/\s+/)
    .map((entry) => [entry.slice(0, -1), entry.slice(-1)]),
);

const CONTROLS: Record<string, string> = { n: '\n', r: '\r', t: '\t' };

// Only escapes of ASCII characters are decoded, because a secret has no others.

export const PERCENT: Escaping = { pattern: /%[0-7][\da-f]/gi, decode: (match) => fromHex(match.slice(1)) };

export const BACKSLASH: Escaping = {
  pattern: /\\(?:u00[0-7][\da-fA-F]|x[0-7][\da-fA-F]|["'/\\nrt])/g,
  decode: (match) =>
    match.length > 2 ? fromHex(match.slice(2)) : (CONTROLS[match.slice(1)] ?? match.slice(1)),
};

export const ENTITY: Escaping = {
  pattern: /&(?:#x0{0,6}[0-7]?[\da-f]|#0{0,6}(?:1[0-2]\d|\d\d?)|[a-z]{2,6});/gi,
  decode(match) {
    const name = match.slice(1, -1).toLowerCase();
    if (name.startsWith('#x')) return fromHex(name.slice(2));
    return name.startsWith('#') ? String.fromCharCode(Number(name.slice(1))) : (ENTITIES.get(name) ?? match);
  },
};

/** Base64 is often broken into lines. */
export const LINE_BREAK: Escaping = { pattern: /\r?\n/g, decode: () => '' };

export function decoded(text: string, { pattern, decode }: Escaping): string {
  return text.replace(pattern, decode);
}
