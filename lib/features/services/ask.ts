import { z } from 'zod';
import { agentName } from '../../core/accounts/agent-name.ts';
import { postNotice } from '../../core/outbox/outbox.ts';
import { onOneLine } from '../../core/runs/call-in-words.ts';
import type { Notice } from '../../core/runs/run.ts';
import { defineTool, refusal, type ToolContext } from '../../core/runs/tool.ts';
import type { Trust } from '../../core/workspace/labels.ts';
import { isFault } from '../../platform/fault.ts';
import { derivedId } from '../../platform/ids.ts';
import { put, type Stored, unchanged, type Write } from '../../platform/record-type.ts';
import { ports, type UserScope } from '../../platform/user-scope.ts';
import { visible } from '../../text/visible.ts';
import { originOf, Place, VariableName } from './input.ts';
import { listRequests, putStatus, RequestRecord, requestsOf, type ServiceRequest } from './requests.ts';
import { assertMayCarrySecrets } from './secrets.ts';
import { Access, DEFAULT_PLACE, listServices, type Service } from './service.ts';

const MAX_OPEN_REQUESTS = 10;
const MAX_KEPT_REQUESTS = 200;

type Wish = Pick<ServiceRequest, 'origin' | 'access' | 'secret' | 'why' | 'trust'>;
type Requests = Stored<ServiceRequest>[];

/**
 * Asks the owner whether to add an origin that a program tried to reach. Returns no writes if they have ever been asked
 * about it, if it is a service already, or if it could not become one.
 */
export async function askForService(context: ToolContext, origin: string, trust: Trust): Promise<Write[]> {
  const { user, agent } = context;
  const wish: Wish = { origin, access: 'read', why: '', trust };
  if (originOf(origin) !== origin || whyImpossible(user, wish)) return [];
  const [services, requests] = await Promise.all([listServices(user, agent), listRequests(user, agent)]);
  const isKnown = [...services, ...requests.map(({ value }) => value)].some((one) => one.origin === origin);
  return isKnown || whyFull(requests) ? [] : putRequest(context, wish, requests);
}

export const requestService = defineTool({
  name: 'request_service',
  description:
    'Ask the user to let your programs reach a web API. They type its key into a form, and programs find it in the variable. Never ask for or accept a key in chat.',
  input: z.object({
    origin: z.string().max(2000).describe('Such as https://api.example.com'),
    access: Access,
    variable: VariableName.optional().describe('If it needs a key'),
    in: Place.optional().describe('The header or query field for the key, if not Authorization'),
    why: z.string().trim().min(1).max(300),
  }),
  effect: 'write',
  output: 'trusted',
  async inWords({ origin, access }, { words }) {
    const host = URL.canParse(origin) ? new URL(origin).host : onOneLine(origin, 100);
    return { text: words.say('service.request', { host, access }) };
  },
  async run({ origin: address, access, variable, in: place = DEFAULT_PLACE, why }, context) {
    const { user, agent, trust } = context;
    const origin = originOf(address);
    if (!origin) return refusal('origin: give a web address, such as https://api.example.com.');
    const secret = variable === undefined ? undefined : { name: variable, in: place };
    const wish = { origin, access, secret, why: visible(why).replace(/\s+/g, ' ').trim(), trust };

    const [services, requests] = await Promise.all([listServices(user, agent), listRequests(user, agent)]);
    const objection =
      whyImpossible(user, wish) ??
      whyNeedless(wish, services) ??
      whyAsked(wish, requests) ??
      whyFull(requests);
    if (objection) return refusal(objection);
    return {
      content:
        "The user has been sent a message that points to the form in the app's Settings. Your briefing will list the service once they add it.",
      writes: await putRequest(context, wish, requests),
    };
  },
});

function whyImpossible(user: UserScope, { origin, secret }: Wish): string | undefined {
  try {
    ports.outbound(user).check(new URL(origin));
    if (secret) assertMayCarrySecrets(user, new URL(origin));
    return undefined;
  } catch (error) {
    if (isFault(error, 'address_refused', 'invalid_request')) return error.message;
    throw error;
  }
}

function whyNeedless({ origin, access, secret }: Wish, services: Service[]): string | undefined {
  const named = services.filter((one) => !secret || one.secret?.name === secret.name);
  const had = named.find(
    (one) =>
      one.origin === origin &&
      (one.access === 'write' || access === 'read') &&
      (!secret || one.secret?.in.toLowerCase() === secret.in.toLowerCase()),
  );
  if (had) return `You have that already, as the service "${had.id}".`;
  const twin = secret && named.find((one) => one.origin !== origin);
  return twin && `The service "${twin.id}" uses that variable for another origin. Choose another name.`;
}

function whyAsked({ origin, secret }: Wish, requests: Requests): string | undefined {
  const earlier = requests.map(({ value }) => value).filter((one) => one.origin === origin);
  if (earlier.some(({ status }) => status === 'declined'))
    return "The user has declined that origin. They can still add it in the app's Settings.";
  if (earlier.some((one) => one.status === 'open' && (!secret || one.secret?.name === secret.name)))
    return "The user has been asked already. The form is in the app's Settings.";
  return undefined;
}

function whyFull(requests: Requests): string | undefined {
  if (requests.filter(({ value }) => value.status === 'open').length >= MAX_OPEN_REQUESTS)
    return `${MAX_OPEN_REQUESTS} requests are waiting for the user, which is the limit. They are in the app's Settings.`;
  if (requests.length >= MAX_KEPT_REQUESTS)
    return `You have made ${MAX_KEPT_REQUESTS} requests, which is the limit. The user can add a service in the app's Settings.`;
  return undefined;
}

/** A request that names a key takes the place of an open one for the same origin that names none. */
async function putRequest(context: ToolContext, wish: Wish, requests: Requests): Promise<Write[]> {
  const { user, agent, origin, kind, runId } = context;
  const id = derivedId(wish.origin, wish.secret?.name ?? '');
  const request = { ...wish, id, agent, status: 'open' as const, createdAt: user.clock.now() };
  const vaguer = requests.filter(
    ({ value }) => value.origin === wish.origin && value.status === 'open' && !value.secret,
  );
  const expect = unchanged(requests.find(({ value }) => value.id === id));
  return [
    put(RequestRecord, requestsOf(agent) + id, request, { expect }),
    ...vaguer.map((stored) => putStatus(stored, 'closed')),
    postNotice(
      user,
      { ...origin.replyTo, trust: wish.trust, runId, wanted: !kind.background },
      await noticeOf(wish, context),
    ),
  ];
}

async function noticeOf(
  { origin, access, secret, why, trust }: Wish,
  { agent, origin: { replyTo }, workspace, words }: ToolContext,
): Promise<Notice> {
  const { host } = new URL(origin);
  const notice = why
    ? words.notice('service_wanted', { host, access, why })
    : words.notice('service_tried', { host });
  const paragraphs = [
    notice.message,
    agent === replyTo.agent
      ? words.say('service.where')
      : words.say('service.where_other', { name: await agentName(workspace, words) }),
    ...(secret ? [words.say('service.key')] : []),
    ...(trust === 'untrusted' ? [words.say('service.check_address')] : []),
  ];
  return { ...notice, message: paragraphs.join('\n\n') };
}
