/** The tokens with which OpenClaw's workspaces teach a model to say nothing. Markdown may escape the underscore. */
const TOKENS = ['HEARTBEAT_OK', 'NO_REPLY', 'HEARTBEAT\\_OK', 'NO\\_REPLY'];

/** Emphasis and a full stop may go around a token. Backticks may not, because they make it code. */
const OPENING = /^[*_]{0,3}/;
const CLOSING = /^[*_.!]{0,4}$/;

const afterOpening = (text: string) => text.trim().replace(OPENING, '');

/** True if the whole text is one token. Beside any other text, a token is only a word. */
export function isSilence(text: string): boolean {
  const rest = afterOpening(text);
  return TOKENS.some((token) => rest.startsWith(token) && CLOSING.test(rest.slice(token.length)));
}

/** True while more text could still make this start of a stream a silence. */
export function mayBeSilence(start: string): boolean {
  const rest = afterOpening(start);
  return isSilence(start) || TOKENS.some((token) => token.startsWith(rest));
}

/** Returns the text as it is, or an empty string if it is a silence token. */
export function unlessSilence(text: string): string {
  return isSilence(text) ? '' : text;
}

/** Returns the text trimmed, or an empty string if it is a silence token. */
export function withoutSilence(text: string): string {
  return unlessSilence(text).trim();
}
