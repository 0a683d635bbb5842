import type { Behaviour } from '../core/runs/behaviour.ts';
import type { JobContext } from '../core/runs/job.ts';
import type { Via } from '../core/runs/run.ts';
import { pause } from '../platform/clock.ts';
import { ports } from '../platform/user-scope.ts';
import { CHANNELS, type Line } from './channel.ts';
import { findLink } from './links.ts';

type Context = Pick<JobContext, 'user' | 'settings' | 'features'>;

const channelOf = (features: Behaviour[], name: string) =>
  CHANNELS.in(features).find((one) => one.name === name);

/** Returns undefined if the app has no such channel, or the operator has not set it up. */
export async function openLine(
  { user, settings, features }: Context,
  name: string,
): Promise<Line | undefined> {
  return channelOf(features, name)?.open(ports.secrets(user), settings);
}

export async function keepTyping(
  { user, settings, features, signal }: Context & { signal: AbortSignal },
  via: Via,
): Promise<void> {
  const { showTyping } = channelOf(features, via.channel) ?? {};
  const link = showTyping && (await findLink(user, via.channel));
  while (link && !signal.aborted)
    await pause(await showTyping(ports.secrets(user), settings, link.value.address), signal);
}
