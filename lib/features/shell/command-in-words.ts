import { onOneLine } from '../../core/runs/call-in-words.ts';
import type { CallInWords, Need, ToolContext } from '../../core/runs/tool.ts';
import type { Words } from '../../text/words.ts';
import { listServices, type Service, serviceCapability } from '../services/index.ts';

const MAX_FILES = 20;
const PATH_CHARS = 300;

/** Tells a command by what it has turned out to need: the services that it would reach, and the files that it changed. */
export async function commandInWords(
  needs: Need[],
  { user, agent, words }: ToolContext,
): Promise<CallInWords> {
  const lines = [
    ...requestLines(needs, await listServices(user, agent), words),
    ...changeLines(needs, words),
  ];
  return { text: lines.join('\n') || words.say('program.run') };
}

function requestLines(needs: Need[], services: Service[], words: Words): string[] {
  const reaching = (key: 'program.sends' | 'program.reads', among: Need[]) => {
    const hosts = services
      .filter(({ id }) => among.some(({ capability }) => capability === serviceCapability(id)))
      .map(({ origin }) => new URL(origin).host);
    return hosts.length > 0 ? [words.say(key, { hosts: words.list([...new Set(hosts)]) })] : [];
  };
  const sends = needs.filter(({ act }) => act === 'send');
  const reads = needs.filter(({ act }) => act !== 'send');
  const installs = needs.some(({ capability, act }) => capability === 'shell' && act === 'fetch');
  return [
    ...reaching('program.sends', sends),
    ...reaching('program.reads', reads),
    ...(installs ? [words.say('program.installs')] : []),
  ];
}

/** Instructions come first and deletions next, so that many plain files cannot push them out of the list. */
function changeLines(needs: Need[], words: Words): string[] {
  const weight = ({ capability, act }: Need) =>
    capability === 'instructions' ? 2 : Number(act === 'delete');
  const files = needs
    .toSorted((a, b) => weight(b) - weight(a))
    .flatMap(({ capability, act, change }) =>
      change
        ? {
            path: onOneLine(change.path, PATH_CHARS),
            change: act === 'delete' ? act : change.before === undefined ? 'create' : 'change',
            obeyed: String(capability === 'instructions'),
          }
        : [],
    );
  if (!files[0]) return [];
  return [
    words.say('program.changes', { count: files.length, first: files[0].path }),
    ...files.slice(0, MAX_FILES).map((file) => words.say('program.file', file)),
    ...(files.length > MAX_FILES
      ? [words.say('program.more_files', { count: files.length - MAX_FILES })]
      : []),
  ];
}
