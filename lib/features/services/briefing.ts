import type { Agent } from '../../core/accounts/agents.ts';
import { levelOf } from '../../core/accounts/rights.ts';
import type { BriefingSection } from '../../core/runs/briefing.ts';
import { type Service, serviceCapability } from './service.ts';

/** The services that the owner has not switched off. */
export function switchedOn(services: Service[], agent: Agent): Service[] {
  return services.filter(({ id }) => levelOf(agent, serviceCapability(id)) !== 'off');
}

export function servicesBriefing(services: Service[]): BriefingSection {
  return {
    title: 'Services that your programs can reach',
    lines: services.map((service) => [service.id, describe(service)]),
  };
}

function describe({ origin, access, readPaths, secret }: Service): string {
  return [
    `${origin}, ${access === 'write' ? 'to read and write' : 'to read only'}.`,
    ...(readPaths.length > 0 ? [`A POST to ${readPaths.join(' or ')} is a read.`] : []),
    ...(secret
      ? [`$${secret.name} is a placeholder, which becomes the key when sent there in ${secret.in}.`]
      : []),
  ].join(' ');
}
