import type { Execution, Job } from './execution.ts';

/** grep ends with status 1, and prints nothing, when no line matches. */
const ENDS_IN_GREP = /(^|[|;&\n])\s*([ef]?grep|rg)\s("[^"]*"|'[^']*'|[^|;&\n"'])*$/;
const SILENT_ONE = '[Exit code 1.]';

/** What a watch takes a command's result to be. An error page is none, and a search that finds nothing is an empty one. */
export function watchedOutput({ output, failed }: Execution, { command, network }: Job) {
  const foundNothing = failed && output === SILENT_ONE && ENDS_IN_GREP.test(command.trim());
  if (failed && !foundNothing) return undefined;
  const status = network.failedStatus;
  const errors = [...network.remarks, ...(status ? [`A request was answered with ${status}.`] : [])];
  if (errors.length > 0) return { content: errors.join(' '), isError: true };
  return { content: foundNothing ? '' : output, isError: false };
}
