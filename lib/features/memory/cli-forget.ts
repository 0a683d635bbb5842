import { connect, Refused } from '../../cli/client.ts';
import { type AgentOptions, counted, print } from '../../cli/print.ts';
import type { Forget, ForgetMatch, Input } from '../../client/index.ts';
import type { Environment } from '../../platform/environment.ts';

const MAX_UNREACHED_SHOWN = 10;

type ForgetRequest = Input<'POST /v1/agents/{agent}/memory/forget'>['json'];
type Removed = NonNullable<Forget['removed']>;

export async function forget(
  environment: Environment,
  { yes, ...json }: ForgetRequest & { yes: boolean },
  options: AgentOptions,
): Promise<void> {
  const { agent } = options;
  const client = connect(environment);
  let answer = await client.call('POST /v1/agents/{agent}/memory/forget', {
    agent,
    json: yes ? json : { ...json, dryRun: true },
  });
  if (!yes) {
    print(options, answer, describePreview(answer));
    throw new Refused('Nothing was erased. Forgetting cannot be undone. Add --yes to go ahead.');
  }

  while (!answer.removed)
    answer = await client.call('GET /v1/agents/{agent}/memory/forget/{id}', {
      agent,
      id: answer.id,
      query: { wait: 20 },
    });
  const { files, messages, touched, unreached } = answer.removed;
  print(options, answer, [
    `Removed from ${counted(files, 'file')} and ${counted(messages, 'message')}.`,
    ...touched.map((place) => `  ${nameOf(place)}`),
    ...describeUnreached(unreached),
  ]);
}

function describePreview({ matches = [], nearMatches = [], unreached = [], complete }: Forget): string[] {
  return [
    ...(matches.length > 0 ? ['This would be erased:', ...listed(matches)] : ['Nothing matches.']),
    ...(nearMatches.length > 0
      ? ['', 'This is like it, and stays unless you choose it:', ...listed(nearMatches)]
      : []),
    ...describeUnreached(unreached),
    '',
    ...(complete ? [] : ['There was too much to list. With --yes alone, matches that are not shown go too.']),
    ...(matches.length + nearMatches.length > 1 ? ['To erase only some, give their ids after --only.'] : []),
    "The agent's summaries of your conversations are cleared too, because they may say the same in other words.",
  ];
}

function listed(matches: ForgetMatch[]): string[] {
  return matches.flatMap((match, index) => {
    const before = matches[index - 1];
    const line = `    ${match.id}  ${match.text.replace(/\s+/g, ' ')}`;
    return before && nameOf(before) === nameOf(match) ? [line] : [`  ${nameOf(match)}`, line];
  });
}

function nameOf({ kind, where, title, whole }: Removed['touched'][number]): string {
  const noun = kind === 'version' ? 'old versions of' : kind === 'message' ? 'messages in session' : kind;
  return `${noun} ${where}${title ? ` "${title.replace(/\s+/g, ' ')}"` : ''}${whole ? ', all of it' : ''}`;
}

function describeUnreached(all: Removed['unreached']): string[] {
  // Photos and the like come last, so that they cannot crowd out the rest.
  const sorted = all.toSorted((a, b) => Number(a.reason === 'not_text') - Number(b.reason === 'not_text'));
  const more = all.length - MAX_UNREACHED_SHOWN;
  return [
    ...(all.length > 0 ? ['', 'Something may stay here:'] : []),
    ...sorted.slice(0, MAX_UNREACHED_SHOWN).map(({ message }) => `  ${message}`),
    ...(more > 0 ? [`  and ${more} more, which --json lists`] : []),
  ];
}
