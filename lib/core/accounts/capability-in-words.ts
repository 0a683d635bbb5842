import type { Words } from '../../text/words.ts';

/** Names a capability for the owner. A connector or a service goes by the name that they gave it. */
export function capabilityInWords(capability: string, words: Words): string {
  const name = capability.slice(capability.indexOf(':') + 1);
  return words.say('capability.name', { capability, name });
}
