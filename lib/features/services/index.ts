import { requireAgent } from '../../core/accounts/agents.ts';
import { defineFeature } from '../../core/feature.ts';
import { MEANS } from '../files/index.ts';
import { requestService } from './ask.ts';
import { servicesBriefing, switchedOn } from './briefing.ts';
import { forgetOffers, offerToStore, PastedRecord } from './pasted.ts';
import { RequestRecord } from './requests.ts';
import { SecretRecord, sealedServiceSecrets } from './secrets.ts';
import { listServices, ServiceRecord, serviceCapability, variablesOf } from './service.ts';

export { askForService } from './ask.ts';
export type { ProgramRequest, ProgramResponse } from './exchange.ts';
export { forward } from './forward.ts';
export { isRead } from './reads.ts';
export { listServices, type Service, serviceCapability, variablesOf } from './service.ts';

/** The origins that an agent's programs may reach, and the secrets that are put into their requests. */
export default defineFeature({
  name: 'services',
  dependsOn: ['files'],
  uses: ['outbound'],
  tools: [requestService],
  records: [ServiceRecord, SecretRecord, RequestRecord, PastedRecord],
  provides: [
    MEANS.add(async ({ user, agent }) => {
      const [all, { value: record }] = await Promise.all([
        listServices(user, agent),
        requireAgent(user, agent),
      ]);
      const services = switchedOn(all, record);
      return {
        variables: Object.keys(variablesOf(services)),
        origins: [...new Set(services.map(({ origin }) => origin))],
      };
    }),
  ],
  routes: () => import('./routes.ts'),
  commands: () => import('./commands.ts'),
  threadTasks: () => import('./threads.ts'),

  capabilities: [serviceCapability('ID')],
  addedCapabilities: async ({ user, agent }) =>
    (await listServices(user, agent)).map(({ id }) => serviceCapability(id)),

  load: async ({ user, agent, kind, agentRecord }) =>
    kind.offers?.(requestService) === false
      ? undefined
      : switchedOn(await listServices(user, agent), agentRecord),

  sealed: sealedServiceSecrets,
  onForget: forgetOffers,

  onWake: async (context, services) => ({
    ...(await offerToStore(context)),
    briefing: services && [servicesBriefing(services)],
  }),
});
