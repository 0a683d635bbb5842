const MAX_DEPTH = 8;
const MAX_TEST_WORDS = 60;

/** One piece of shell. An apostrophe that is never closed is a letter, so that a loose example spoils only itself. */
const PIECE = new RegExp(
  [
    /(?<skip>\\\n|<[\w][\w ./|:=-]{0,60}(?<! )>|\$?\(\([^\n]{0,300}?\)\))/,
    /(?<heredoc><<-?[ \t]*["']?(?<mark>\w+)["']?)/,
    /(?<redirect>(?:\d?[<>]+|&>>?)&?[ \t]*(?:"[^"\n]*"|[^\s;|&()]*))/,
    /(?<open>\$\()/,
    /(?<end>;;|[\n;|&()])/,
    /(?<space>[^\S\n]+)/,
    /'(?<single>[^']*)'/,
    /(?<quote>")/,
    /\\(?<escaped>.)|(?<plain>\$\{[^}\n]{0,300}\}|[^\s\\'"$;|&()<>]+|[\s\S])/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'y',
);
const QUOTED = /\\[\s\S]|\$\(\(?|"|[^\\$"]+|[\s\S]/y;

/** The simple commands of a script, each as its words without their quotes. It takes any text, and never throws. */
export function commandsIn(script: string): string[][] {
  const scanner = new Scanner(script);
  scanner.list(0);
  return scanner.commands;
}

class Scanner {
  readonly commands: string[][] = [];
  readonly #text: string;
  #at = 0;
  #heredoc: string | undefined;

  constructor(text: string) {
    this.#text = text;
  }

  /** Reads commands up to the end, or inside `$(` up to its `)`. */
  list(depth: number): void {
    let groups = 0;
    while (this.#at < this.#text.length) {
      const { words, end } = this.#command(depth);
      // A word before a bracket names a function, and words before a lone closing bracket are a pattern of a `case`.
      const ahead = this.#text.slice(this.#at, this.#at + 200);
      const isPattern = groups + depth === 0 && (end === ')' || (end === '|' && /^[^\n()$]*\)/.test(ahead)));
      if (words.length > 0 && !isPattern && !(end === '(' && words.length === 1)) this.commands.push(words);

      if (end === '\n') this.#skipHeredoc();
      if (end === ')' && groups === 0 && depth > 0) return;
      groups = Math.max(0, groups + Number(end === '(') - Number(end === ')'));
    }
  }

  /** Reads words up to the sign that ends a command. */
  #command(depth: number): { words: string[]; end?: string } {
    const words: string[] = [];
    let word: string | undefined;
    const add = (text: string) => {
      word = (word ?? '') + text;
    };
    const all = () => (word === undefined ? words : [...words, word]);

    for (let piece = this.#next(PIECE); piece; piece = this.#next(PIECE)) {
      const { mark, open, end, space, single, quote, escaped, plain } = piece.groups ?? {};
      // Inside `[[ ]]`, the signs that would end a command are part of the test.
      const isInTest = words.includes('[[', -MAX_TEST_WORDS) && word !== ']]' && words.at(-1) !== ']]';
      const text = single ?? escaped ?? plain;
      if (mark) this.#heredoc = mark;
      else if (word === undefined && plain?.startsWith('#')) this.#next(/[^\n]*/y);
      else if (end === '(' && word?.endsWith('=')) add(this.#next(/[^)]*\)?/y)?.[0] ?? '');
      else if (end && (!isInTest || end === '\n' || end === ';')) return { words: all(), end };
      else if (open) add(this.#substitution(depth));
      else if (quote) add(this.#quoted(depth));
      else if (text !== undefined) add(text);
      else if (space && word !== undefined) {
        words.push(word);
        word = undefined;
      }
    }
    return { words: all() };
  }

  #next(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.#at;
    const match = pattern.exec(this.#text);
    if (match) this.#at = pattern.lastIndex;
    return match;
  }

  /** A command's output is not known, so it stands as a variable in the word that holds it. */
  #substitution(depth: number): string {
    if (depth < MAX_DEPTH) this.list(depth + 1);
    return '$_';
  }

  #quoted(depth: number): string {
    let text = '';
    for (let piece = this.#next(QUOTED); piece && piece[0] !== '"'; piece = this.#next(QUOTED))
      text += piece[0] === '$(' ? this.#substitution(depth) : piece[0];
    return text;
  }

  #skipHeredoc(): void {
    while (this.#heredoc !== undefined) {
      const line = this.#next(/[^\n]*\n|[^\n]+/y)?.[0];
      if (line === undefined || line.trim() === this.#heredoc) this.#heredoc = undefined;
    }
  }
}
