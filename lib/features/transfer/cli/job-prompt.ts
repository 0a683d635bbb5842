import { z } from 'zod';
import { fenced } from '../../../text/text.ts';

const text = z.string().nullish();

export const Payload = z.object({
  kind: text,
  message: text,
  text,
  argv: z.array(z.string()).nullish(),
  cwd: text,
  input: text,
  env: z.record(z.string(), z.unknown()).nullish(),
  script: text,
  model: text.catch(undefined),
  deliver: z.boolean().nullish().catch(undefined),
  to: text.catch(undefined),
});
type Payload = z.infer<typeof Payload>;

/** What a schedule tells the agent, for a job of any kind. */
export function promptFor(payload: Payload): string | undefined {
  if (payload.argv?.length) return commandPrompt(payload, payload.argv);
  if (payload.script)
    return `Do what this script does, with your own tools. It was written for OpenClaw's tools, so do not run it.\n\n${fenced(payload.script, 'js')}`;
  return payload.message ?? payload.text ?? undefined;
}

/** The values of a job's variables may be secrets, so only their names come. */
function commandPrompt({ cwd, input, env }: Payload, argv: string[]): string {
  const [program = '', flag = '', line] = argv;
  const isShell = /(^|\/)(ba|z)?sh$/.test(program) && /^-l?c$/.test(flag) && argv.length === 3;
  const plain = isShell && line ? line : argv.map(quoted).join(' ');
  const fed = input ? `printf %s ${quoted(input)} | (\n${plain}\n)` : plain;
  const checks = Object.keys(env ?? {}).flatMap((name) => (/^\w+$/.test(name) ? `: "\${${name}:?}"` : []));
  const command = [...checks, ...(cwd ? [`cd ${quoted(cwd)} || exit`] : []), fed].join('\n');
  return `Run exactly this with bash. Its output is the result. Tell me if it fails.\n\n${fenced(command, 'bash')}`;
}

function quoted(word: string): string {
  return /^[\w@%+=:,./~-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}
