import { clipped } from '../../text/text.ts';
import type { Words } from '../../text/words.ts';
import { readStandardFiles, trustedText } from '../workspace/prompt-files.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { findAgent, MAIN_AGENT } from './agents.ts';

const NAME_CHARS = 40;
/** No more of IDENTITY.md than this is looked through for the name. */
const OPENING_CHARS = 2000;
const FIELD = /^[-*+] ([^:：\n]{1,40})[:：](.*)$/gm;

/**
 * The name that the user knows an agent by: the one that they set, or else the one in IDENTITY.md. An agent with
 * neither goes by the id that they chose for it.
 */
export async function agentName(workspace: Workspace, words: Words): Promise<string> {
  const { user, agent } = workspace;
  const name = (await findAgent(user, agent))?.value.name ?? agent;
  if (name !== agent) return name;
  const [identity] = await readStandardFiles(workspace, ['IDENTITY.md']);
  const own = identity ? nameIn(trustedText(identity)) : '';
  return own || (agent === MAIN_AGENT ? words.say('agent.unnamed') : agent);
}

/** The template has the name as its first field, which is how it is found in a file that has been translated. */
function nameIn(identity: string): string {
  const fields = [
    ...identity
      .slice(0, OPENING_CHARS)
      .replace(/\*\*|__/g, '')
      .matchAll(FIELD),
  ];
  const [, , value = ''] =
    fields.find(([, label]) => label?.trim().toLowerCase() === 'name') ?? fields[0] ?? [];
  return clipped(value.trim(), NAME_CHARS);
}
