import { COMMAND_LOGS } from '../forms.ts';

/** An acknowledged command has changed each of its files once. Any other has changed all of them once, or none. */
export function* checkCommands({ commands }, { files }) {
  for (const { tag, acknowledged } of commands) {
    const times = COMMAND_LOGS.map((path) => (files[path] ?? '').split(`<${tag}>`).length - 1);
    if (Math.max(...times) > 1) yield `the command ${tag} took effect more than once`;
    else if (new Set(times).size > 1) yield `the command ${tag} changed only some of its files`;
    else if (acknowledged && times[0] === 0) yield `the command ${tag} is lost`;
  }
}
