import { connect, explain } from '../../cli/client.ts';
import { type AgentOptions, columns, print } from '../../cli/print.ts';
import type { Checkup } from '../../client/index.ts';
import type { Feature, LoadApp } from '../../core/feature.ts';
import { readSettings } from '../../core/runs/settings.ts';
import type { Environment } from '../../platform/environment.ts';
import { messageOf } from '../../platform/fault.ts';
import { requestCheckup } from './requests.ts';

type Finding = Checkup['findings'][number];

export async function doctor(
  environment: Environment,
  options: AgentOptions & { fix: boolean },
  loadApp: LoadApp,
): Promise<void> {
  const findings = await requestCheckup(connect(environment), options.agent, options.fix).then(
    (checkup) => checkup.findings,
    async (error: unknown): Promise<Finding[]> => [
      { check: 'server', status: 'error', message: explain(error) },
      ...checkSettings(environment, await loadApp()),
    ],
  );

  const rows = findings.flatMap(({ check, status, message, advice }) => [
    [status, check, message],
    ...(advice && status !== 'fixed' ? [['', '', advice]] : []),
  ]);
  print(options, { findings }, columns(rows));
  if (findings.some(({ status }) => status === 'error')) process.exitCode = 1;
}

/** A bad setting is one reason for a local server not to have started. */
function checkSettings(environment: Environment, features: Feature[]): Finding[] {
  try {
    readSettings(environment, features);
    return [];
  } catch (error) {
    return [
      {
        check: 'configuration',
        status: 'error',
        message: messageOf(error),
        advice: 'Correct it, and start the server.',
      },
    ];
  }
}

export async function context(
  environment: Environment,
  options: AgentOptions & { session: string },
): Promise<void> {
  const report = await connect(environment).call('GET /v1/agents/{agent}/context', {
    agent: options.agent,
    query: { session: options.session },
  });

  const row = (name: string, { bytes, tokens, costUsd, cachedCostUsd }: typeof report.total) => [
    name,
    String(bytes),
    String(tokens),
    `$${costUsd.toFixed(5)}`,
    `$${cachedCostUsd.toFixed(5)}`,
  ];
  const parts = report.parts.map((part) =>
    row(`${part.kind === 'tool' ? 'tool ' : ''}${part.name}${part.truncated ? ' (truncated)' : ''}`, part),
  );
  print(options, report, [
    ...columns([
      ['Part', 'Bytes', 'Tokens', 'First call', 'From cache'],
      ...parts,
      row('Total', report.total),
    ]),
    '',
    `Tokens and money are estimates, for ${report.model}. The message, its briefing and recalled notes come on top.`,
  ]);
}
