/** How OpenClaw's workspaces teach a model to say nothing, with any Markdown and full stop around it. */
const SILENCE = /[*_`]{0,3}(?<![\p{L}\p{N}])(?:HEARTBEAT\\?_OK|NO\\?_REPLY)(?![\p{L}\p{N}])[.!]?[*_`]{0,3}/gu;

/** Empty if the text only says that there is nothing to say. */
export function withoutSilence(text: string): string {
  const rest = text.replace(SILENCE, '');
  if (rest === text) return text.trim();
  return /[\p{L}\p{N}]/u.test(rest) ? rest.trim() : '';
}
