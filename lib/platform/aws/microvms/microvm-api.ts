import {
  CreateMicrovmAuthTokenCommand,
  GetMicrovmCommand,
  LambdaMicrovmsClient,
  type LambdaMicrovmsClientConfig,
  RunMicrovmCommand,
  TerminateMicrovmCommand,
} from '@aws-sdk/client-lambda-microvms';
import { z } from 'zod';
import { SECOND } from '../../clock.ts';
import { DOOR_PORT } from '../../sandbox/door-protocol.ts';
import { SandboxUnavailable } from '../../sandbox/sandbox.ts';
import { outage } from '../aws-errors.ts';
import { IDLE_MS, LIFETIME_MS, SUSPENDED_MS } from './machines.ts';

const SERVICE = 'Lambda MicroVMs';

export const AUTH_HEADER = 'X-aws-proxy-auth';

/** A token outlasts the longest invocation of a worker. */
const TOKEN_MINUTES = 16;

/** The errors that a quick retry does not mend. Lambda's own messages name our resources, so only the log gets them. */
const REFUSALS: Record<string, string> = {
  AccessDeniedException: 'the worker is not allowed to use it',
  ConflictException: 'AWS found the request at odds with an earlier one',
  InsufficientCapacityException: 'AWS has no capacity at the moment',
  ResourceNotFoundException: 'its image or its network was not found',
  ServiceQuotaExceededException: "the AWS account's quota of MicroVMs is used up",
  ValidationException: 'AWS refused the request as invalid',
};

const Started = z.object({
  microvmId: z.string(),
  endpoint: z.string(),
  executionRoleArn: z.string().optional(),
  egressNetworkConnectors: z.array(z.string()).default([]),
});

/** What every machine is started from. Each is an ARN, but for the version. */
export interface MicrovmTarget {
  image: string;
  imageVersion: string;
  ingress: string;
  egress: string;
}

export class MicrovmApi {
  readonly #client: LambdaMicrovmsClient;
  readonly #target: MicrovmTarget;

  constructor(config: LambdaMicrovmsClientConfig, target: MicrovmTarget) {
    this.#client = new LambdaMicrovmsClient(config);
    this.#target = target;
  }

  /** The same token always gives the same machine. */
  async run(clientToken: string): Promise<{ id: string; endpoint: string }> {
    const { image, imageVersion, ingress, egress } = this.#target;
    const command = new RunMicrovmCommand({
      clientToken,
      imageIdentifier: image,
      imageVersion,
      ingressNetworkConnectors: [ingress],
      // Without a connector of our own, a machine has the whole internet.
      egressNetworkConnectors: [egress],
      idlePolicy: {
        maxIdleDurationSeconds: IDLE_MS / SECOND,
        suspendedDurationSeconds: SUSPENDED_MS / SECOND,
        autoResumeEnabled: true,
      },
      maximumDurationInSeconds: LIFETIME_MS / SECOND,
      logging: { disabled: {} },
    });
    const started = Started.parse(await this.#client.send(command).catch(refusalOrOutage));
    const { microvmId: id, endpoint } = started;

    // A connector's ARN may come back with its version.
    const isOurs = (arn: string) => arn === egress || arn.startsWith(`${egress}:`);
    if (started.executionRoleArn || !started.egressNetworkConnectors.every(isOurs)) {
      await this.terminate(id);
      throw new SandboxUnavailable("The sandbox's machine was given a role or a way to the internet.");
    }
    return { id, endpoint: endpoint.includes('://') ? endpoint : `https://${endpoint}` };
  }

  /** Returns undefined if the machine is in no state to be given a token. */
  async authToken(microvmIdentifier: string): Promise<string | undefined> {
    const command = new CreateMicrovmAuthTokenCommand({
      microvmIdentifier,
      expirationInMinutes: TOKEN_MINUTES,
      allowedPorts: [{ port: DOOR_PORT }],
    });
    const answer = await this.#client.send(command).catch((error: unknown) => {
      const states = ['ResourceNotFoundException', 'ConflictException', 'ValidationException'];
      return states.includes(nameOf(error)) ? undefined : refusalOrOutage(error);
    });
    return answer?.authToken?.[AUTH_HEADER];
  }

  /** Says why a machine has ended, or returns undefined if it has not. What Lambda says of a new machine may lag. */
  async endOf(microvmIdentifier: string): Promise<'unknown' | { reason: string } | undefined> {
    try {
      const { state, stateReason } = await this.#client.send(new GetMicrovmCommand({ microvmIdentifier }));
      const hasEnded = state === 'TERMINATING' || state === 'TERMINATED';
      return hasEnded ? { reason: stateReason ?? 'AWS gave no reason.' } : undefined;
    } catch (error) {
      return nameOf(error) === 'ResourceNotFoundException' ? 'unknown' : refusalOrOutage(error);
    }
  }

  async terminate(microvmIdentifier: string): Promise<void> {
    await this.#client.send(new TerminateMicrovmCommand({ microvmIdentifier })).catch((error: unknown) => {
      if (nameOf(error) !== 'ResourceNotFoundException') throw outage(SERVICE, error);
    });
  }
}

function nameOf(error: unknown): string {
  return error instanceof Error ? error.name : '';
}

function refusalOrOutage(cause: unknown): never {
  const reason = REFUSALS[nameOf(cause)];
  if (reason) throw new SandboxUnavailable(`The sandbox's machine could not start: ${reason}.`, { cause });
  throw outage(SERVICE, cause);
}
