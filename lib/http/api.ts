import { OpenAPIHono, z } from '@hono/zod-openapi';
import { AgentId, requireAgent } from '../core/accounts/agents.ts';
import type { Api, ApiEnv } from '../core/feature.ts';
import { catchUpHandoff } from '../core/runs/handoff-requests.ts';
import { assertPath } from '../core/workspace/paths.ts';
import { Workspace } from '../core/workspace/workspace.ts';
import { describeIssues } from '../platform/environment.ts';
import { Fault, type FieldError } from '../platform/fault.ts';
import type { UserScope } from '../platform/user-scope.ts';
import { Problem } from './problem.ts';

const MAX_FIELD_ERRORS = 20;

export function newApi(): Api {
  return new OpenAPIHono<ApiEnv>({
    defaultHook(result) {
      if (result.success) return;
      const tooLong =
        result.target === 'json' &&
        result.error.issues.some((issue) => issue.code === 'too_big' && issue.origin === 'string');
      throw new Fault(tooLong ? 'too_large' : 'invalid_request', describeIssues(result.error), {
        errors: result.error.issues.slice(0, MAX_FIELD_ERRORS).map(toFieldError),
      });
    },
  });
}

function toFieldError(issue: z.core.$ZodIssue): FieldError {
  const field = issue.path.join('.');
  if (issue.code === 'too_big') {
    const code = issue.origin === 'string' ? 'too_long' : issue.origin === 'array' ? 'too_many' : 'too_big';
    return { field, code, limit: Number(issue.maximum) };
  }
  if (issue.code !== 'too_small' || issue.origin === 'array') return { field, code: 'invalid' };
  return { field, code: issue.origin === 'string' ? 'too_short' : 'too_small', limit: Number(issue.minimum) };
}

export const AgentParams = z.object({ agent: AgentId });

export const IdempotencyHeader = z.object({ 'idempotency-key': z.string().min(1).max(255).optional() });

export const Instant = z.iso.datetime();

export function jsonBody<Schema extends z.ZodType>(schema: Schema) {
  return { required: true, content: { 'application/json': { schema } } };
}

export function json<Schema extends z.ZodType>(description: string, schema: Schema) {
  return { description, content: { 'application/json': { schema } } };
}

export const problems = {
  default: {
    description: 'A problem document',
    content: { 'application/problem+json': { schema: Problem } },
  },
};

/** Opens the workspace of the agent that a route names. An unknown agent is a 404. */
export async function openWorkspace(
  user: UserScope,
  { agent, path }: { agent: string; path?: string },
): Promise<Workspace> {
  if (path !== undefined) assertPath(path);
  await requireAgent(user, agent);
  return new Workspace(user, agent);
}

/** Opens a workspace for a route that shows the named file or, with no path, all of them. */
export async function openCaughtUp(
  user: UserScope,
  params: { agent: string; path?: string },
): Promise<Workspace> {
  const workspace = await openWorkspace(user, params);
  await catchUpHandoff(workspace, params.path);
  return workspace;
}
