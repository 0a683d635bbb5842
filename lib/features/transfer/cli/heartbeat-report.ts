import pMap from 'p-map';
import { ApiError, type Client, type Heartbeat } from '../../../client/index.ts';
import { oneLine } from '../../../text/note-lines.ts';
import { shortened } from '../../../text/text.ts';

/** An import waits this long for the small model. All its agents wait together, up to `AT_ONCE`. */
const WAIT_SECONDS = 20;
const AT_ONCE = 25;
const MAX_SHOWN = 20;
const TEXT_CHARS = 60;

export type HeartbeatReport = { agent: string } & Pick<
  Heartbeat,
  'items' | 'notes' | 'reading' | 'day' | 'toConfirm' | 'problem'
>;

export async function heartbeatsOf(client: Client, agents: string[]): Promise<HeartbeatReport[]> {
  return (await pMap(agents, (agent) => heartbeatOf(client, agent), { concurrency: AT_ONCE })).flat();
}

async function heartbeatOf(client: Client, agent: string): Promise<HeartbeatReport[]> {
  try {
    const query = { wait: WAIT_SECONDS };
    const { items, notes, reading, day, toConfirm, problem } = await client.call(
      'GET /v1/agents/{agent}/heartbeat',
      { agent, query },
    );
    return items.length + notes.length > 0 || problem
      ? [{ agent, items, notes, reading, day, toConfirm, problem }]
      : [];
  } catch (error) {
    // A server may be built without the heartbeat.
    if (error instanceof ApiError && error.status === 404) return [];
    throw error;
  }
}

export function describeHeartbeat({
  agent,
  items,
  notes,
  reading,
  day,
  toConfirm,
  problem,
}: HeartbeatReport): string[] {
  const command = `\`wakeful heartbeat --agent ${agent}\``;
  const all = [...items, ...notes].sort((a, b) => a.line - b.line);
  const unread = `These lines await their reading, and are one standing item until then: ${reading.unreadLines.join(', ')}.`;
  const details = [
    ...all
      .slice(0, MAX_SHOWN)
      .map(
        ({ line, when, text, proposed }) =>
          `Line ${line}, "${shortened(oneLine(text), TEXT_CHARS)}": ${when}${proposed ? `. The model proposes: ${proposed}` : ''}`,
      ),
    all.length > MAX_SHOWN && `and ${all.length - MAX_SHOWN} more, which --json lists`,
    problem,
    reading.unreadLines.length > 0 && unread,
    day.summary,
    `${command} shows the reading, and how to ${toConfirm ? 'confirm or correct' : 'correct'} it.`,
  ];
  return ['', `HEARTBEAT.md of ${agent}`, ...details.flatMap((line) => (line ? `  ${line}` : []))];
}
