import { Marked, type Token, Tokenizer, type TokenizerAndRendererExtension } from 'marked';
import { DIALECT } from '../../lib/text/markdown.ts';

/** Chinese and Japanese put no space after an address, so it ends at their punctuation. */
const FULL_WIDTH_PUNCTUATION = /[\u3000-\u303f\uff01-\uff0f\uff1a-\uff20…“”‘’]/;

const bareAddresses = {
  url(this: Tokenizer, source: string) {
    const found = Tokenizer.prototype.url.call(this, source);
    const end = found?.raw.search(FULL_WIDTH_PUNCTUATION) ?? -1;
    return end < 0 ? found : Tokenizer.prototype.url.call(this, source.slice(0, end));
  },
};

/** `[[Note|label]]` and `![[photo.png]]`, as Obsidian writes them, become an ordinary link and image. */
const wikiLinks: TokenizerAndRendererExtension = {
  name: 'wikiLink',
  level: 'inline',
  start: (source) => /!?\[\[/.exec(source)?.index,
  tokenizer(source) {
    const [raw, bang, target = '', label] = /^(!?)\[\[([^[\]|\n]+)(?:\|([^[\]\n]*))?\]\]/.exec(source) ?? [];
    const text = (!bang && label) || target;
    const [href, tokens] = [encodeURI(target.trim()), [{ type: 'text', raw: text, text }]];
    return raw ? { type: bang ? 'image' : 'link', raw, href, text, tokens } : undefined;
  },
};

const common = [...DIALECT, { breaks: true, tokenizer: bareAddresses }];
const [forChat, forNotes] = [new Marked(...common), new Marked(...common, { extensions: [wikiLinks] })];

export const tokensOf = (text: string, isNote: boolean): Token[] => (isNote ? forNotes : forChat).lexer(text);
