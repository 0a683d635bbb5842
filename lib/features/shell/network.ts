import { whileFree } from '../../core/accounts/agents.ts';
import { putAction } from '../../core/gate/audit.ts';
import type { CheckedCall, EffectContext, Need, ToolContext } from '../../core/runs/tool.ts';
import { Fault, isFault, messageOf } from '../../platform/fault.ts';
import { errorFields } from '../../platform/log.ts';
import type { Write } from '../../platform/record-type.ts';
import type { Label } from '../../platform/sandbox/protocol.ts';
import {
  askForService,
  forward,
  isRead,
  type ProgramRequest,
  type ProgramResponse,
  type Service,
  serviceCapability,
} from '../services/index.ts';
import { putProgress } from './progress.ts';
import { isScheduled } from './scheduled.ts';
import { ShellSettings } from './settings.ts';
import { whyRequestIsHeld } from './why-held.ts';

const MAX_REQUESTS = 3000;
/** One command may cause this many questions about new services. */
const MAX_UNKNOWN_ORIGINS = 3;
const MAX_REMARKS = 10;
const PUBLIC_INDEXES = ['https://pypi.org', 'https://registry.npmjs.org'];
/** The capability that stands for the operator's package indexes. */
const INDEXES = 'shell';

export interface Setting {
  call: CheckedCall & { input: { command: string } };
  context: ToolContext;
  effect: EffectContext;
  services: Service[];
  /** The capabilities that the owner has approved for this very command. */
  permits: string[];
}

/** A request as a program made it. `opened` has the kinds of labelled file that the command had opened by then. */
export type Asked = Omit<ProgramRequest, 'url'> & { url: string; opened: Label[] };

type Ruling = { decision: 'allow'; services: Service[] } | { decision: 'ask' | 'refuse'; reason: string };

/** The one way out for a command. Each request passes the gate, and enters the audit trail before it leaves. */
export class Network {
  /** What the owner must be asked, by capability. */
  readonly held = new Map<string, Need[]>();
  /** Why requests failed. A program may well hide that. */
  readonly remarks = new Set<string>();
  /** A request that may have changed something has left. */
  sent = false;
  readonly answeredBy = new Set<'service' | 'index'>();
  /** The command is exactly that of an unlabelled schedule. */
  readonly isScheduled: boolean;
  readonly #setting: Setting;
  readonly #unknown = new Set<string>();
  readonly #underWay = new Set<Promise<unknown>>();
  readonly #ended = new AbortController();
  #count = 0;
  readonly #statuses: number[] = [];

  constructor(setting: Setting) {
    this.#setting = setting;
    this.isScheduled = isScheduled(setting.call.input.command, setting.context);
  }

  get hasServices(): boolean {
    return this.#setting.services.length > 0;
  }

  /**
   * The status of an answer that spoils what the command printed, even if it ended well, as curl does. A program may
   * expect an answer such as 401 or 404, and go on to another request.
   */
  get failedStatus(): number | undefined {
    const statuses = this.#statuses;
    const isLast = (index: number) => index === statuses.length - 1;
    return statuses.find(
      (status, index) => status >= 500 || status === 429 || (status >= 400 && isLast(index)),
    );
  }

  /** This never rejects. A failure is an HTTP answer that says why. */
  async answer(asked: Asked): Promise<ProgramResponse> {
    const answering = this.#answer(asked).catch((error: unknown) => {
      if (!(error instanceof Fault) && !this.#ended.signal.aborted)
        this.#setting.context.user.log('error', 'request.failed', errorFields(error));
      const reason = error instanceof Fault ? messageOf(error) : 'The request could not be made.';
      return this.#ownAnswer(isFault(error, 'address_refused', 'limit_reached') ? 403 : 502, reason);
    });
    this.#underWay.add(answering);
    const response = await answering;
    this.#underWay.delete(answering);
    this.#statuses.push(response.status);
    return response;
  }

  /** Ends the requests that are under way. None leaves after this. */
  async close(): Promise<void> {
    this.#ended.abort();
    await Promise.all(this.#underWay);
  }

  async #answer({ opened, ...asked }: Asked): Promise<ProgramResponse> {
    const { user } = this.#setting.context;
    if (++this.#count > MAX_REQUESTS)
      throw new Fault('limit_reached', `A command may make ${MAX_REQUESTS} requests.`);
    if (!URL.canParse(asked.url) || !/^https?:/i.test(asked.url))
      throw new Fault('address_refused', 'Only http and https addresses can be reached.');
    const request = { ...asked, url: new URL(asked.url) };
    const ruling = await this.#rule(request, opened);
    const sends =
      ruling.decision === 'allow' && !ruling.services.every((service) => isRead(service, request));
    await this.#record(request, ruling, sends);
    if (ruling.decision !== 'allow') return this.#ownAnswer(403, ruling.reason);

    this.answeredBy.add(ruling.services.length > 0 ? 'service' : 'index');
    return forward(user, ruling.services, request, this.#ended.signal);
  }

  async #rule(request: ProgramRequest, opened: Label[]): Promise<Ruling> {
    const { context, effect, services } = this.#setting;
    const { origin } = request.url;
    const ofOrigin = services.filter((service) => service.origin === origin);
    const isIndex = context.settings.of(ShellSettings).indexOrigins.includes(origin);
    if (ofOrigin.length === 0 && !isIndex)
      return { decision: 'refuse', reason: await this.#askToAdd(origin, opened) };

    const candidates = ofOrigin.length > 0 ? ofOrigin : [undefined];
    const able = candidates.filter((service) => service?.access === 'write' || isRead(service, request));
    const allowed: (Service | undefined)[] = [];
    let refusal = `${origin} may only be read.`;
    for (const service of able) {
      const needs = this.#needsOf(service, request, opened);
      const decision = await effect.pass(needs);
      if (decision.allow) allowed.push(service);
      else if (!decision.held) refusal = decision.result.content;
      else {
        this.held.set(service ? serviceCapability(service.id) : INDEXES, needs);
        return { decision: 'ask', reason: `The request to ${origin} was not made, and waits for the owner.` };
      }
    }
    return allowed.length > 0
      ? { decision: 'allow', services: allowed.flatMap((service) => service ?? []) }
      : { decision: 'refuse', reason: refusal };
  }

  /** With no service, the request is for a package index. */
  #needsOf(service: Service | undefined, request: ProgramRequest, opened: Label[]): Need[] {
    const capability = service ? serviceCapability(service.id) : INDEXES;
    const tainted = this.#setting.context.trust === 'untrusted' || opened.length > 0;
    // The owner's standing word is for their own script, and not for one that outside text had a hand in.
    const standing = opened.includes('script') ? 'none' : this.isScheduled ? 'standing' : undefined;
    const allowance = this.#setting.permits.includes(capability) ? 'approved' : standing;
    const why = whyRequestIsHeld(service && request.url.host, this.#setting.context);
    const shared = { tainted, allowance, ...why } satisfies Partial<Need>;
    return isRead(service, request)
      ? [{ ...shared, capability, act: tainted && !service?.readsAreSafe ? 'fetch' : 'read' }]
      : [
          { ...shared, capability, act: 'send' },
          { ...shared, capability: 'shell', act: 'note' },
        ];
  }

  /** Returns what the program is told. */
  async #askToAdd(origin: string, opened: Label[]): Promise<string> {
    const { context } = this.#setting;
    if (PUBLIC_INDEXES.includes(origin))
      return `This server allows no packages from ${origin}. Make do with what is installed.`;
    if (this.#unknown.size < MAX_UNKNOWN_ORIGINS && !this.#unknown.has(origin)) {
      this.#unknown.add(origin);
      // A program that has had an answer may have taken the address from it.
      const trust = opened.length > 0 || this.answeredBy.size > 0 ? 'untrusted' : context.trust;
      const writes = await askForService(context, origin, trust);
      if (writes.length > 0) await context.user.records.commit(writes);
    }
    return `${origin} is not one of this agent's services. Only the owner can add it.`;
  }

  /** Before anything is sent, the progress says so. A command that is cut short after that is never run again. */
  async #record(request: ProgramRequest, ruling: Ruling, sends: boolean): Promise<void> {
    const { method, url } = request;
    const { call, context, effect, services } = this.#setting;
    const service = services.find(({ origin }) => origin === url.origin);
    const inner = {
      tool: service ? serviceCapability(service.id) : call.tool.name,
      input: { method, url: url.href },
    };
    const reason = ruling.decision === 'allow' ? 'A program made this request.' : ruling.reason;
    const writes: Write[] = [
      await whileFree(context.user, context.agent),
      putAction(
        call,
        [{ capability: inner.tool, act: sends || !isRead(service, request) ? 'send' : 'fetch', inner }],
        { decision: ruling.decision, reason },
        context,
      ),
    ];
    this.#ended.signal.throwIfAborted();
    const ok = sends
      ? await effect.commit([...writes, putProgress(context, { stage: 'sending' })])
      : (await context.user.records.commit(writes)).ok;
    if (!ok)
      throw new Fault('contended', "The agent's settings changed during the request, so it was not made.");
    this.sent ||= sends;
  }

  #ownAnswer(status: number, reason: string): ProgramResponse {
    if (this.remarks.size < MAX_REMARKS && !this.#ended.signal.aborted) this.remarks.add(reason);
    const body = Buffer.from(`Wakeful: ${reason}\n`);
    return {
      status,
      headers: [
        ['content-type', 'text/plain; charset=utf-8'],
        ['content-length', String(body.length)],
      ],
      body,
    };
  }
}
