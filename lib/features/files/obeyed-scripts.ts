import { posix } from 'node:path';
import type { Behaviour } from '../../core/runs/behaviour.ts';
import type { AgentContext } from '../../core/runs/contexts.ts';
import { extensionPoint } from '../../core/runs/extension-point.ts';
import type { ToolContext } from '../../core/runs/tool.ts';
import { aliasesOf, withinWorkspace } from '../../core/workspace/aliases.ts';
import { SECOND } from '../../platform/clock.ts';
import { inThread, type ThreadTask } from '../../platform/threads.ts';
import { pathsNamedIn } from '../../text/named-paths.ts';

const DATA = new Set(
  `md markdown txt text rst log json jsonl ndjson csv tsv xml yaml yml html htm css ics vcf eml srt vtt
  png jpg jpeg gif webp svg bmp ico tif tiff heic mp3 wav ogg m4a flac mp4 mov webm
  pdf doc docx xls xlsx ppt pptx odt ods odp rtf epub db sqlite sqlite3 parquet`.split(/\s+/),
);

/** Gives the texts that an agent obeys and that may name scripts, such as its skills. None has a label. */
export const INSTRUCTIONS =
  extensionPoint<(context: AgentContext & { features: Behaviour[] }) => Promise<string[]>>();

/** Any file could be run, unless its extension says that it is data. */
export function isScript(path: string): boolean {
  return !DATA.has(posix.extname(path).slice(1).toLowerCase());
}

/** Those of these paths that are scripts which a skill or a schedule names, whether or not they exist yet. */
export async function obeyedScripts(context: ToolContext, paths: string[]): Promise<Set<string>> {
  const scripts = paths.filter(isScript);
  if (scripts.length === 0) return new Set();

  const [aliases, texts] = await Promise.all([
    aliasesOf(context),
    Promise.all(INSTRUCTIONS.in(context.features).map((textsOf) => textsOf(context))),
  ]);
  const input = { scripts, aliases, texts: texts.flat() };
  return new Set(await inThread(context.user, scriptMatching, input, { signal: context.signal }));
}

export const scriptMatching: ThreadTask<{ scripts: string[]; aliases: string[]; texts: string[] }, string[]> =
  {
    name: 'script-matching',
    activity: 'Looking for the scripts that skills and schedules name',
    deadlineMs: 20 * SECOND,
    size: ({ scripts, texts }) => [...scripts, ...texts].reduce((sum, text) => sum + text.length, 0),
    run({ scripts, aliases, texts }) {
      const text = texts.join('\n').normalize().replaceAll('\\ ', ' ');
      const named = pathsNamedIn(text);
      const fromRoot = new Set(named.flatMap((path) => withinWorkspace(path, aliases) ?? []));
      // A relative path may be meant from any folder.
      const endings = new Set(named.map((path) => path.replace(/^(\.\.\/)+/, '')));

      return scripts.filter((script) => {
        const path = script.normalize();
        const names = path.split('/');
        // A name with a space or a sign in it is no single word of the text.
        const odd = names.findLastIndex((name) => /[^\w.@+-]/.test(name));
        if (odd >= 0 && text.includes(names.slice(odd).join('/'))) return true;
        return fromRoot.has(path) || names.some((_, index) => endings.has(names.slice(index).join('/')));
      });
    },
  };
