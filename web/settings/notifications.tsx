import { useState } from 'preact/hooks';
import type { Channel, Output } from '../../lib/client/index.ts';
import { useAction } from '../core/action.ts';
import { api } from '../core/api.ts';
import { unsubscribe } from '../core/auth.ts';
import { useData } from '../core/data.ts';
import { Refusal } from '../core/explain.ts';
import { useAgentLabel } from '../core/profile.ts';
import { say } from '../core/say.ts';
import { stored } from '../core/stored.ts';
import { Outcome } from '../parts/states.tsx';

const device = stored<string>('device');

async function startPush(): Promise<void> {
  if ((await Notification.requestPermission()) !== 'granted') throw new Refusal(say('push.refused'));
  const [{ pushManager }, { webPushKey }] = await Promise.all([
    navigator.serviceWorker.ready,
    api.call('GET /v1/push'),
  ]);
  // A browser refuses to subscribe while it has a subscription under another key.
  await unsubscribe();
  const made = await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: webPushKey });
  const { p256dh = '', auth = '' } = made.toJSON().keys ?? {};
  const subscription = { endpoint: made.endpoint, keys: { p256dh, auth } };
  device.set(
    (await api.call('POST /v1/devices', { json: { platform: 'webpush', subscription, name: 'Web app' } })).id,
  );
}

async function stopPush(): Promise<void> {
  const id = device.get();
  if (!id) return;
  await unsubscribe();
  device.set(undefined);
  await api.call('DELETE /v1/devices/{id}', { id });
}

export function Push() {
  const action = useAction();
  const { value: isOn } = useData('devices', ['me'], async () =>
    (await api.list('GET /v1/devices', {})).items.some(({ id }) => id === device.get()),
  );
  const canPush = 'PushManager' in window;
  return (
    <div class="card">
      <div class="setting">
        <span>
          <b>{say('push.device')}</b>
          <small>{canPush ? say('push.about') : say('push.install')}</small>
        </span>
        <button
          type="button"
          disabled={!canPush || action.isBusy}
          onClick={() => action.run(isOn ? stopPush : startPush)}
        >
          {isOn ? say('push.off') : say('push.on')}
        </button>
      </div>
      <Outcome of={action} />
    </div>
  );
}

export function Channels({ agent }: { agent: string }) {
  const { value } = useData('channels', ['me'], () => api.call('GET /v1/channels'));
  return (
    <>
      {value?.items
        .filter(({ available }) => available)
        .map((channel) => (
          <Pairing
            key={channel.id}
            agent={agent}
            channel={channel}
            hasChoice={value.items.filter((one) => one.agent).length > 1}
          />
        ))}
    </>
  );
}

function Pairing({
  agent,
  channel: { id: channel, name, agent: paired, advice, notify },
  hasChoice,
}: {
  agent: string;
  channel: Channel;
  hasChoice: boolean;
}) {
  const [action, [code, setCode]] = [useAction(), useState<Output<'POST /v1/channels/{channel}/pairings'>>()];
  const labelOf = useAgentLabel();
  const pair = async () =>
    setCode(await api.call('POST /v1/channels/{channel}/pairings', { channel, json: { agent } }));
  const unpair = () => api.call('DELETE /v1/channels/{channel}', { channel }).then(() => setCode(undefined));
  return (
    <div class="card">
      <div class="setting">
        <span>
          <b>{name}</b>
          <small>
            {advice ??
              (paired
                ? say('channels.paired', { name: labelOf(paired) ?? say('common.mainAgent') })
                : say('channels.about'))}
          </small>
        </span>
        <button type="button" onClick={() => action.run(paired ? unpair : pair)}>
          {paired ? say('channels.unpair') : say('channels.pair')}
        </button>
      </div>
      {paired && hasChoice && (
        <p>
          {notify ? (
            <small>{say('channels.notifies')}</small>
          ) : (
            <button
              type="button"
              onClick={() =>
                action.run(() =>
                  api.call('PATCH /v1/channels/{channel}', { channel, json: { notify: true } }),
                )
              }
            >
              {say('channels.notify')}
            </button>
          )}
        </p>
      )}
      {code && !paired && (
        <p>
          <a href={code.url} target="_blank" rel="noopener noreferrer">
            {say('channels.open')}
          </a>
          {say('channels.orSend')} <code>{code.text}</code>
        </p>
      )}
      <Outcome of={action} />
    </div>
  );
}
