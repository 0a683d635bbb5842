import type { Need, ToolContext } from '../../core/runs/tool.ts';

/** Why a tainted command's request waits. With no host, the request is for a package index. */
export function whyRequestIsHeld(
  host: string | undefined,
  { trust, words }: ToolContext,
): Pick<Need, 'whyAsk' | 'whyHeld'> {
  const cause =
    trust === 'untrusted'
      ? 'The conversation holds text from outside, and this command'
      : 'This command opened a file that holds text from outside, such as an earlier answer, and';
  return {
    whyAsk: host === undefined ? words.say('gate.packages') : words.say('gate.program', { host }),
    whyHeld: `${cause} would contact ${host ?? 'the package index'}. An approval covers all of its requests there.`,
  };
}
