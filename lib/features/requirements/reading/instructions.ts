import { pathsNamedIn } from '../../../text/named-paths.ts';
import { joined, needs, type Reading } from '../requirement.ts';
import { readShell } from './shell.ts';

const FENCE = /^\s*(?:[-*] +|\d+\. +)?(?:`{3,}|~{3,})\s*([\w-]*)[^`]*$/;
const SHELL = /^(bash|sh|shell|zsh)$/i;
const SCRIPT = /\.(py|[cm]?js|ts|sh|bash|rb|pl|php)$|(^|\/)skill\.md$/i;

/** Outside a block that is marked as shell, code is taken for a command only if it starts in one of these ways. */
const COMMAND =
  /^(\$ |(\{baseDir\}|\.|~|\$HOME)\/\S+ +\S|(cd|python[\d.]*|node|npx|uvx?|bun|deno|(ba)?sh|curl|wget|git|gh|ffmpeg|docker|pandoc|osascript|mcporter|openclaw|clawdbot|clawhub) +\S)/;

/** In a sentence, only a program that is given a script or an address is taken for a command. */
const COMMAND_IN_PROSE =
  /(?<![\w./-])(?:cd +[^\s&]{1,300} *&& *)?(?:(?:[\w~$./-]{0,300}\/)?(?:python[\d.]*|node|bash|sh|uv run) +(?:-\w+ +)?["']?[^\s"'`]{1,300}?\.(?:py|[cm]?js|ts|sh)\b["']?|curl(?: +(?:-[\w-]+|"[^"\n]*"|'[^'\n]*'|https?:[!-~]*[\w/]|[A-Z\d]+\b)){1,40})/g;

/** How instructions tell a model to call a tool. */
const TOOL = /`([a-z][a-z_]*)` tool\b|\b(?:[Uu]se|[Cc]all|[Pp]refer) `([a-z]+(?:_[a-z]+)+)`/g;

/** A field is named like a tool, but has no verb in its name. */
const VERB =
  /(^|_)(get|list|search|show|take|create|add|update|delete|send|fetch|read|write|run|evaluate|navigate|apply)(_|$)/;

/** A line that starts with a slash and a skill's name invokes that skill. */
const INVOKED = /^\/([\w-]+)(?=\s|$)/gm;

/** An example gives a choice of subcommands as `start|stop`. */
const CHOICE = /(?<=[ [][a-z-]{1,30})(\|[a-z-]+)+/g;

/** What the commands in a skill's or a schedule's text need. */
export function readInstructions(text: string): Reading {
  const { blocks, prose } = split(text);
  const spans = [...prose.matchAll(/`([^`\n]+)`/g)].map(([, code = '']) => code);
  const commands = [
    ...blocks.flatMap(({ language, lines }) => (SHELL.test(language) ? lines.join('\n') : [])),
    ...[
      ...blocks.flatMap(({ language, lines }) =>
        /^(console|text|)$/.test(language) ? continued(lines) : [],
      ),
      ...spans,
    ].filter((line) => COMMAND.test(line.trim())),
    ...(prose.replace(/`[^`\n]+`/g, '`').match(COMMAND_IN_PROSE) ?? []),
  ];

  const named = pathsNamedIn(text.replaceAll('{baseDir}', '.')).filter((path) => SCRIPT.test(path));
  const invoked = [...prose.matchAll(INVOKED)].flatMap(([, name]) =>
    ['~/.openclaw/workspace/skills', '~/.openclaw/skills'].map((shelf) => `${shelf}/${name}/SKILL.md`),
  );
  const tools = [...prose.matchAll(TOOL)].flatMap(
    ([, certain, likely = '']) => certain ?? (VERB.test(likely) ? likely : []),
  );
  return joined([
    ...commands.map((command) => readShell(command.replace(CHOICE, ''), { example: true })),
    {
      requirements: tools.map((name) => needs('tool', name)),
      files: [...named, ...invoked].map((path) => ({
        path,
        required: /^[~/](?!\/)/.test(path) && !/\.md$/i.test(path),
      })),
    },
  ]);
}

function split(text: string) {
  const blocks: { language: string; lines: string[] }[] = [];
  const prose: string[] = [];
  let lines = prose;
  for (const line of text.split('\n')) {
    const language = line.length < 200 ? FENCE.exec(line)?.[1] : undefined;
    if (language === undefined) lines.push(line);
    else if (lines !== prose) lines = prose;
    else {
      lines = [];
      blocks.push({ language, lines });
    }
  }
  return { blocks, prose: prose.join('\n') };
}

const continued = (lines: string[]) => lines.join('\n').replaceAll('\\\n', ' ').split('\n');
