import { randomId } from '../platform/ids.ts';
import { type Block, type Model, type ModelMessage, STAND_IN, toolCallsOf } from './model.ts';
import { NO_TOKENS } from './usage.ts';

export const OFFLINE_NOTICE =
  'This is the offline stand-in, not a model. For a real conversation, set ANTHROPIC_API_KEY and restart the server.';

const HELP =
  'I understand only these: "remember that …", "what do you remember?", "search WORDS", "list files", "read PATH", "remind me in 5 minutes to …", "add task …", "tasks" and "in the background: …".';

const FACTS_HEADING = '## Durable Facts';

interface Outcome {
  text: string;
  failed: boolean;
}

type Move = { say: string } | { tool: string; input: object };

/** Each entry is a request that the stand-in knows, and its next move given the tool results so far. */
const SCRIPTS: [RegExp, (subject: string, results: Outcome[]) => Move][] = [
  [/^what do you (?:remember|know)/i, (_, [file]) => (file ? { say: file.text } : read('MEMORY.md'))],
  [/^(?:please )?remember\b(?: that\b)?[:,]?\s+(\S.*)/is, remember],
  [
    /^(?:ls|list(?: (?:my|your|the))? files)\b/i,
    (_, [list]) => (list ? { say: list.text } : { tool: 'ls', input: {} }),
  ],
  [
    /^(?:search|find|recall)(?: for)? (\S.*)/is,
    (query, [found]) => (found ? { say: found.text } : { tool: 'memory_search', input: { query } }),
  ],
  [
    /^(?:in the background|spawn)[:,]?\s+(\S.*)/is,
    (task, [result]) =>
      result
        ? { say: result.failed ? result.text : 'I have started on it, and will tell you when it is done.' }
        : { tool: 'sessions_spawn', input: { task } },
  ],
  [
    /^(?:add (?:a )?task|to ?do)[:,]?\s+(\S.*)/is,
    (title, [result]) =>
      result
        ? { say: result.failed ? result.text : `I have added the task “${title}”.` }
        : { tool: 'task', input: { action: 'create', title } },
  ],
  [
    /^(?:list (?:my )?)?tasks\b/i,
    (_, [list]) =>
      list ? { say: list.text.replace(/task_\w+:? /g, '') } : { tool: 'task', input: { action: 'list' } },
  ],
  [/^remind me\b(.*)/is, remind],
  [/^(?:read|show) (\S.*)/i, (path, [file]) => (file ? { say: file.text } : read(path))],
];

/** Lets a newcomer try the real tools and storage with no API key. */
export const offlineModel: Model = async ({ messages, schema }, { onText }) => {
  if (schema)
    return { kind: 'error', error: { kind: 'key_refused', message: OFFLINE_NOTICE }, tokens: NO_TOKENS };
  const reply = { kind: 'reply', tokens: NO_TOKENS, answeredBy: STAND_IN } as const;

  const move = nextMove(messages);
  if ('tool' in move) {
    const content: Block[] = [
      { type: 'tool_use', id: `toolu_${randomId()}`, name: move.tool, input: move.input },
    ];
    return { ...reply, content, stopReason: 'tool_use' };
  }

  const text = `${move.say.trim()}\n\n(${OFFLINE_NOTICE})`;
  onText(text);
  return { ...reply, content: [{ type: 'text', text }], stopReason: 'end_turn' };
};

function nextMove(messages: ModelMessage[]): Move {
  const start = messages.findLastIndex(
    ({ role, content }) => role === 'assistant' && toolCallsOf(content).length === 0,
  );
  const [opening, ...rest] = messages.slice(start + 1);
  const request = opening?.content.findLast((block) => block.type === 'text')?.text.trim() ?? '';
  const blocks = rest.flatMap(({ role, content }) => (role === 'user' ? content : []));
  const results = blocks
    .filter((block) => block.type === 'tool_result')
    .map(({ content, is_error }) => ({ text: String(content), failed: is_error ?? false }));

  const move = moveFor(request, results);
  const interrupted = blocks.some((block) => block.type === 'text');
  return interrupted && 'say' in move
    ? { say: `${move.say}\n\nI take one request at a time; send the other again.` }
    : move;
}

function moveFor(request: string, results: Outcome[]): Move {
  for (const [pattern, script] of SCRIPTS) {
    const match = pattern.exec(request);
    if (match) return script(match[1] ?? '', results);
  }
  return { say: HELP };
}

function remember(fact: string, [file, saved]: Outcome[]): Move {
  const line = `- ${fact.replace(/\s+/g, ' ')}`;
  if (!file) return read('MEMORY.md');
  if (saved)
    return { say: saved.failed ? `I could not save that. ${saved.text}` : `Saved to MEMORY.md:\n${line}` };
  if (file.text.includes(FACTS_HEADING)) {
    const edits = [{ oldText: FACTS_HEADING, newText: `${FACTS_HEADING}\n${line}` }];
    return { tool: 'edit', input: { path: 'MEMORY.md', edits } };
  }
  const content = `${file.failed ? '' : `${file.text}\n`}${FACTS_HEADING}\n${line}\n`;
  return { tool: 'write', input: { path: 'MEMORY.md', content } };
}

const DELAY = /\bin (\d+|an?) (second|minute|hour|day)s?\b/i;
const MINUTES_IN: Record<string, number> = { second: 1 / 60, minute: 1, hour: 60, day: 1440 };

function remind(request: string, [result]: Outcome[]): Move {
  if (result) return { say: result.text };
  const [, count = '', unit = ''] = DELAY.exec(request) ?? [];
  const reminder = request
    .replace(DELAY, '')
    .trim()
    .replace(/^(to|that|about) /i, '');
  if (unit === '' || reminder === '') return { say: 'Say it as "remind me in 5 minutes to stretch".' };
  const inMinutes = (Number(count) || 1) * (MINUTES_IN[unit.toLowerCase()] ?? 1);
  return { tool: 'cron', input: { action: 'add', schedule: { kind: 'at', inMinutes }, reminder } };
}

function read(path: string): Move {
  return { tool: 'read', input: { path } };
}
