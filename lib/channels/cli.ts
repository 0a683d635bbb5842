import { connect } from '../cli/client.ts';
import { type AgentOptions, columns, type JsonOption, print, when } from '../cli/print.ts';
import type { Channel, Input } from '../client/index.ts';
import type { Environment } from '../platform/environment.ts';

export type ChannelName = Input<'DELETE /v1/channels/{channel}'>['channel'];

export async function listChannels(environment: Environment, options: JsonOption): Promise<void> {
  const page = await connect(environment).call('GET /v1/channels');
  print(options, page, columns(page.items.map((one) => [one.id, stateOf(one), one.problem ?? ''])));
}

export async function pair(
  environment: Environment,
  channel: ChannelName,
  options: AgentOptions,
): Promise<void> {
  const pairing = await connect(environment).call('POST /v1/channels/{channel}/pairings', {
    channel,
    json: { agent: options.agent },
  });
  print(options, pairing, [
    `Open ${pairing.url}`,
    `and, if that does not pair the chat, send the bot: ${pairing.text}`,
    `The code works once, until ${when(pairing.expiresAt)}.`,
  ]);
}

export async function notify(
  environment: Environment,
  channel: ChannelName,
  options: JsonOption,
): Promise<void> {
  await connect(environment).call('PATCH /v1/channels/{channel}', { channel, json: { notify: true } });
  print(options, { channel }, [`Unasked messages now go to ${channel}.`]);
}

export async function unpair(
  environment: Environment,
  channel: ChannelName,
  options: JsonOption,
): Promise<void> {
  await connect(environment).call('DELETE /v1/channels/{channel}', { channel });
  print(options, { channel }, [`No ${channel} chat is paired now.`]);
}

function stateOf({ available, agent, notify }: Channel): string {
  if (!available) return 'not set up on this server';
  return agent ? `paired with ${agent}${notify ? ', and gets unasked messages' : ''}` : 'not paired';
}
