import type { MarkedExtension } from 'marked';
import cjkFriendly from 'marked-cjk-friendly';

/** Markdown would take a pair of these for a style, and show neither mark. */
const LITERAL_MARKS = new RegExp(
  [
    // A product, as in 2*3*4 and (a+b)*c*(d+e).
    /(?<=[a-z\d)\]])\*(?=[a-z\d(]|-\d)/,
    // A power.
    /(?<=[a-z\d)])\*\*(?=\d)/,
    // A pattern of paths.
    /(?<=\/)\*{1,2}(?=[/.])/,
    // A range or an estimate, as in 5~10.
    /(?<!~)~(?!~)/,
    // A name in Python.
    /(?<!\w)__[a-z]\w{0,80}__(?!\w)/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gi',
);

/** A mark that the mask hides opens no style. `false` leaves any other to the usual rules. */
const unlessMasked = (source: string, masked: string) =>
  masked.at(-source.length) === 'a' ? undefined : false;

/** How Markdown is read wherever a person is shown it: in the app and in every chat service. */
export const DIALECT: MarkedExtension[] = [
  { gfm: true },
  cjkFriendly(),
  {
    hooks: { emStrongMask: (source) => source.replace(LITERAL_MARKS, (marks) => 'a'.repeat(marks.length)) },
    tokenizer: { emStrong: unlessMasked, del: unlessMasked },
  },
];
