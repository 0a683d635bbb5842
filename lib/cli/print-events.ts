import type { Run, RunEvent } from '../client/index.ts';
import { sizeInWords } from '../text/size.ts';

/** A model's text must not be able to drive the terminal. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, '');
}

/** A line for each file that the agent sent, with the command that saves it. */
export function fileLines({
  agent,
  session,
  attachments = [],
}: Pick<Run, 'agent' | 'session' | 'attachments'>): string[] {
  const flags =
    (agent === 'main' ? '' : ` --agent ${agent}`) + (session === 'main' ? '' : ` --session ${session}`);
  return attachments
    .filter(({ author }) => author === 'assistant')
    .map(({ name, size, path }) =>
      printable(`[${name}, ${sizeInWords(size)}. Save it with: wakeful download ${path}${flags}]`),
    );
}

/** Prints a run as it happens: the reply to standard output, and all else to standard error. */
export async function printEvents(events: AsyncIterable<RunEvent>): Promise<Run | undefined> {
  let streamed = false;
  let midLine = false;
  const write = (text: string) => {
    process.stdout.write(printable(text));
    midLine = !text.endsWith('\n');
  };
  const remark = (text: string) => {
    if (midLine) write('\n');
    console.error(`[${printable(text)}]`);
  };

  for await (const event of events) {
    switch (event.type) {
      case 'text':
        streamed = true;
        write(event.text);
        break;
      case 'reset':
        remark('the unfinished text above is withdrawn');
        break;
      case 'retry':
        remark(`trying again in ${Math.ceil(event.waitMs / 1000)} s: ${event.reason.replaceAll('_', ' ')}`);
        break;
      case 'tool':
        remark(event.name.replaceAll('_', ' '));
        break;
      case 'tool_result':
        if (event.text) remark(event.isError ? `not done: ${event.text}` : event.text);
        break;
      case 'recalled':
        remark(`recalled ${event.path}:${event.startLine}`);
        break;
      case 'notice':
        remark(event.message);
        if (event.code === 'approval_needed') remark('to decide it in a terminal: wakeful approvals');
        break;
      case 'done': {
        const { reply, status, error } = event.run;
        // A message that steered another run has no text of its own.
        if (!streamed && reply) write(reply);
        if (midLine) write('\n');
        for (const line of fileLines(event.run)) console.error(line);
        if (status !== 'succeeded')
          remark(error ? `failed: ${[error.message, error.detail].join(' ').trim()}` : status);
        return event.run;
      }
    }
  }
  return undefined;
}
