import { z } from 'zod';
import { Fault } from './fault.ts';

export type Environment = Record<string, string | undefined>;

export const commaList = z.string().transform((list) => list.split(',').map((entry) => entry.trim()));

export const jsonText = z.string().transform((text, context): unknown => {
  try {
    return JSON.parse(text);
  } catch {
    context.addIssue('must be JSON');
    return z.NEVER;
  }
});

/** Reads variables by a schema. An empty variable counts as unset. */
export function readEnvironment<T>(schema: z.ZodType<T>, environment: Environment): T {
  return environmentReader(environment)(schema);
}

/** Like `readEnvironment`, for one who reads often. It sees the environment as it is now. */
export function environmentReader(environment: Environment): <T>(schema: z.ZodType<T>) => T {
  const variables = withoutEmpty(environment);
  return (schema) => {
    const result = schema.safeParse(variables);
    if (result.success) return result.data;
    throw refusal([result.error]);
  };
}

/** Checks variables by several schemas, so that one refusal names every variable at fault. */
export function assertEnvironment(schemas: z.ZodType[], environment: Environment): void {
  const errors = schemas.flatMap((schema) => schema.safeParse(withoutEmpty(environment)).error ?? []);
  if (errors.length > 0) throw refusal(errors);
}

function withoutEmpty(environment: Environment): Environment {
  return Object.fromEntries(
    Object.entries(environment).map(([name, value]) => [name, value?.trim() || undefined]),
  );
}

function refusal(errors: z.ZodError[]): Fault {
  return new Fault('invalid_settings', `Check the environment. ${errors.map(describeIssues).join('; ')}`);
}

/** One line that names each field at fault. */
export function describeIssues(error: z.core.$ZodError): string {
  return error.issues
    .map(({ path, message }) => (path.length > 0 ? `${path.join('.')}: ${message}` : message))
    .join('; ');
}
