import { connect } from '../../cli/client.ts';
import { type AgentOptions, columns, print, when } from '../../cli/print.ts';
import type { Transplant } from '../../client/index.ts';
import type { Environment } from '../../platform/environment.ts';
import { transplantRequests } from './requests.ts';

type Api = ReturnType<typeof transplantRequests>;

export async function transplant(
  environment: Environment,
  options: AgentOptions,
  act: (api: Api) => Promise<Transplant>,
): Promise<void> {
  const view = await act(transplantRequests(connect(environment), options.agent));
  const { id, agent, to, status, items, words, notices } = view;

  const command = (verb: string) =>
    `wakeful transplant ${verb} ${id}${agent === 'main' ? '' : ` --agent ${agent}`}`;
  const preview = columns(
    items.map(({ number, path, line, text }) => [
      String(number),
      `${path}${line === null ? ' (all of it)' : `:${line}`}`,
      text,
    ]),
  );
  const proposal = [
    ...(words.length > 0 ? [`Also looked for: ${words.join(', ')}`] : []),
    ...preview,
    items.length > 0
      ? `Nothing has moved yet. To move these to ${to}: ${command('apply')} [--except NUMBER...]`
      : 'Nothing was found. Add --word for each name that its lines would hold.',
  ];
  const lines = {
    proposed: proposal,
    applied: [`Moved to ${to}: ${items.length}. To take that back: ${command('undo')}`],
    undone: [`It is back with ${agent}.`],
  };

  print(options, view, [
    ...notices,
    ...(status === 'applied' || status === 'undone' ? lines[status] : lines.proposed),
  ]);
}

export async function listTransplants(environment: Environment, options: AgentOptions): Promise<void> {
  const page = await connect(environment).list(
    'GET /v1/agents/{agent}/transplants',
    { agent: options.agent },
    20,
  );
  const rows = page.items.map(({ id, createdAt, status, to, subject }) => [
    id,
    when(createdAt),
    status,
    `to ${to}`,
    subject,
  ]);
  print(options, page, rows.length > 0 ? columns(rows) : ['There are no transplants.']);
}
