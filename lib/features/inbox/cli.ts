import { connect } from '../../cli/client.ts';
import { type JsonOption, print, when } from '../../cli/print.ts';
import { fileLines } from '../../cli/print-events.ts';
import type { Environment } from '../../platform/environment.ts';

export async function showInbox(environment: Environment, limit: number, options: JsonOption): Promise<void> {
  const page = await connect(environment).list('GET /v1/inbox', {}, limit);
  const items = page.items
    .toReversed()
    .map((item) =>
      [`${when(item.createdAt)}  ${item.agent}`, item.text, ...fileLines(item)].filter(Boolean).join('\n'),
    );
  print(options, page, [items.join('\n\n') || 'The inbox is empty.']);
}
