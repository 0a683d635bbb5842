import { z } from 'zod';
import { Fault } from '../fault.ts';

const SdkError = z.object({ name: z.string(), $metadata: z.object({ httpStatusCode: z.number() }) });

export function statusOf(error: unknown): number | undefined {
  return SdkError.safeParse(error).data?.$metadata.httpStatusCode;
}

/** The SDK has retried by now. Its own message names our resources, so only the log gets it. */
export function outage(service: string, cause: unknown): Fault {
  return cause instanceof Fault ? cause : new Fault('unavailable', `${service} failed to answer.`, { cause });
}

export async function calling<T>(service: string, request: Promise<T>): Promise<T> {
  return request.catch((cause: unknown) => {
    throw outage(service, cause);
  });
}
