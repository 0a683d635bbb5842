import {
  CreatePlatformApplicationCommand,
  ListEndpointsByPlatformApplicationCommand,
  SetEndpointAttributesCommand,
  SNSClient,
} from '@aws-sdk/client-sns';
import { expect, inject, test } from 'vitest';
import { HOUR } from '../../lib/platform/clock.ts';
import { newWorld } from '../support/world.ts';

test('a phone is pushed to through SNS, and a token that SNS disables is removed', async () => {
  const sns = new SNSClient({ endpoint: inject('moto') });
  const Attributes = { PlatformCredential: 'none' };
  const { PlatformApplicationArn } = await sns.send(
    new CreatePlatformApplicationCommand({ Name: 'phones', Platform: 'GCM', Attributes }),
  );
  const endpoints = async () =>
    (await sns.send(new ListEndpointsByPlatformApplicationCommand({ PlatformApplicationArn }))).Endpoints;
  const { alice, live, logs } = await newWorld({
    inProcess: true,
    env: { WAKEFUL_PUSH_FCM_ARN: PlatformApplicationArn },
  });
  for (const token of ['live', 'dead', 'live'])
    await alice.post('/v1/devices', { platform: 'fcm', token, name: token });
  const { EndpointArn } = (await endpoints()).find((endpoint) => endpoint.Attributes.Token === 'dead');
  await sns.send(new SetEndpointAttributesCommand({ EndpointArn, Attributes: { Enabled: 'false' } }));

  await alice.addSchedule({ schedule: { kind: 'at', at: '2026-03-02T09:30' }, reminder: 'Tea' });
  await live(HOUR);

  expect((await alice.get('/v1/devices')).items).toMatchObject([{ name: 'live' }]);
  expect(await endpoints()).toHaveLength(1);
  expect(logs.filter(({ event }) => event === 'push.failed')).toEqual([]);
});
