import { posix } from 'node:path';
import { readSkillFile } from '../../../core/workspace/skill-file.ts';
import { isSkillFile } from '../../../core/workspace/skill-paths.ts';
import { SECOND } from '../../../platform/clock.ts';
import type { ThreadTask } from '../../../platform/threads.ts';
import { decodeText } from '../../../text/text.ts';
import { declaredBy } from '../declared.ts';
import { joined, needs, type Reading } from '../requirement.ts';
import { readInstructions } from './instructions.ts';
import { readJavaScript } from './javascript.ts';
import { readPython } from './python.ts';
import { readShell } from './shell.ts';

const INTERPRETERS = new Map([
  ['.py', 'python3'],
  ['.js', 'node'],
  ['.mjs', 'node'],
  ['.cjs', 'node'],
  ['.sh', 'bash'],
  ['.bash', 'bash'],
  ['.rb', 'ruby'],
  ['.pl', 'perl'],
  ['.php', 'php'],
]);

/** Reads a script, or with a name that ends in `.md` a text of instructions. */
export const codeReading: ThreadTask<{ name: string; body: Uint8Array }, Reading> = {
  name: 'code-reading',
  activity: 'Reading a script for what it needs',
  deadlineMs: 5 * SECOND,
  // The readers pass over a text many times, and some of their patterns look ahead.
  size: ({ body }) => body.length * 4,
  run({ name, body }) {
    const text = decodeText(Buffer.from(body))?.text.replaceAll('\r\n', '\n') ?? '';
    const extension = posix.extname(name).toLowerCase();
    if (isSkillFile(name)) {
      const requirements = declaredBy(readSkillFile(Buffer.from(body), ''));
      return joined([{ requirements, files: [] }, readInstructions(text)]);
    }
    if (extension === '.md') return readInstructions(text);

    const shebang = /^#! ?\S*\/(?:env +(?:-S +)?)?([\w.-]+)/.exec(text.slice(0, 200))?.[1];
    const program = INTERPRETERS.get(extension) ?? shebang;
    const own = { requirements: program ? [needs('program', program)] : [], files: [] };
    if (program?.startsWith('python')) return joined([own, readPython(text)]);
    if (program === 'node' || extension === '.ts') return joined([own, readJavaScript(text)]);
    return /^(ba|z)?sh$/.test(program ?? '') ? joined([own, readShell(text)]) : own;
  },
};
