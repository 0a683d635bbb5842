/** How OpenClaw's workspaces teach a model to say nothing, with any Markdown and full stop around it. */
const SILENCE =
  /[*_`]{0,3}(?<![A-Za-z0-9])(?:HEARTBEAT\\?_OK|NO\\?_REPLY)(?!_?[A-Za-z0-9@])[.!]?[*_`]{0,3}/gu;

/** An ending that more text could turn into one of those. */
const UNFINISHED = /[*_`]{0,3}(?:(?<![A-Za-z0-9])[HN][A-Z_\\]{0,12}[.!]?[*_`]{0,3})?$/u;

export function hasSilenceToken(text: string): boolean {
  return text.search(SILENCE) >= 0;
}

export function stripSilence(text: string): string {
  return text.replace(SILENCE, '');
}

/** Empty if the text only says that there is nothing to say. */
export function withoutSilence(text: string): string {
  const rest = stripSilence(text);
  return rest === text || /[\p{L}\p{N}]/u.test(rest) ? rest.trim() : '';
}

/** Where the part of a streamed text ends that is safe to send before more has come. */
export function safeLength(text: string): number {
  const from = Math.max(0, text.length - 32);
  return from + text.slice(from).search(UNFINISHED);
}
