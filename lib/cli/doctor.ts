import type { Checkup } from '../client/index.ts';
import type { Environment } from '../platform/environment.ts';
import { messageOf } from '../platform/fault.ts';
import { readSettings } from '../runs/settings.ts';
import { connect, explain } from './client.ts';
import { ownerApi } from './owner-api.ts';
import { type AgentOptions, columns, print } from './print.ts';

type Finding = Checkup['findings'][number];

export async function doctor(
  environment: Environment,
  options: AgentOptions & { fix: boolean },
): Promise<void> {
  const findings = await ownerApi(connect(environment), options.agent)
    .doctor(options.fix)
    .then(
      (checkup) => checkup.findings,
      (error: unknown): Finding[] => [
        { check: 'server', status: 'error', message: explain(error) },
        ...checkSettings(environment),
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
function checkSettings(environment: Environment): Finding[] {
  try {
    readSettings(environment);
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
  const report = await ownerApi(connect(environment), options.agent).context(options.session);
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
