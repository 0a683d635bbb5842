import { connect } from '../../cli/client.ts';
import { type AgentOptions, columns, print, when } from '../../cli/print.ts';
import type { Environment } from '../../platform/environment.ts';

export async function showHeartbeat(environment: Environment, options: AgentOptions): Promise<void> {
  const view = await connect(environment).call('GET /v1/agents/{agent}/heartbeat', { agent: options.agent });
  const { nextBeatAt, lastBeat, lastLook, items, problem } = view;
  print(
    options,
    view,
    columns([
      ['Next beat', when(nextBeatAt) || 'none'],
      [
        'Last beat',
        lastBeat
          ? `${when(lastBeat.at)}, ${lastBeat.outcome}, for: ${[...new Set(lastBeat.reasons.map(({ kind }) => kind))].join(', ')}`
          : 'none',
      ],
      ...(lastLook?.skipped
        ? [['Skipped', `${when(lastLook.at)}, ${lastLook.skipped.replaceAll('_', ' ')}`]]
        : []),
      ...items.map(({ text, cadence }) => ['Item', `${text.slice(0, 80)} (${cadence})`]),
      ...(problem ? [['Problem', problem]] : []),
    ]),
  );
}
