import { z } from 'zod';
import { Fault } from './fault.ts';

export type Environment = Record<string, string | undefined>;

export const commaList = z.string().transform((list) => list.split(',').map((entry) => entry.trim()));

/** Reads variables by a schema. An empty variable counts as unset. */
export function readEnvironment<T>(schema: z.ZodType<T>, environment: Environment): T {
  const given = Object.entries(environment).map(([name, value]) => [name, value?.trim() || undefined]);
  const result = schema.safeParse(Object.fromEntries(given));
  if (result.success) return result.data;
  throw new Fault('invalid_settings', `Check the environment. ${describeIssues(result.error)}`);
}

/** One line that names each field at fault. */
export function describeIssues(error: z.core.$ZodError): string {
  return error.issues
    .map(({ path, message }) => (path.length > 0 ? `${path.join('.')}: ${message}` : message))
    .join('; ');
}
