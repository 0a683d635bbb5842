// What a feature in another project may import. Every name here is part of a release's promise.
export { createRoute, z } from '@hono/zod-openapi';
export { readProfile, wordsFor } from './core/accounts/profile.ts';
export {
  type Api,
  type CommandModule,
  defineFeature,
  type Feature,
  type RouteModule,
} from './core/feature.ts';
export { DELIVERIES } from './core/outbox/deliver.ts';
export { type InboxItem, post } from './core/outbox/outbox.ts';
export type {
  AgentContext,
  Contribution,
  EndContext,
  LoadContext,
  RunContext,
  WakeContext,
} from './core/runs/contexts.ts';
export { eventType } from './core/runs/events.ts';
export type { HealthCheck } from './core/runs/health-check.ts';
export { defineJob, type JobContext, putJob } from './core/runs/job.ts';
export type { Settings } from './core/runs/settings.ts';
export { askSmallModel } from './core/runs/small-model.ts';
export {
  defineTool,
  type Effect,
  type Need,
  refusal,
  type Tool,
  type ToolContext,
  type ToolResult,
} from './core/runs/tool.ts';
export { secretNamed } from './core/secrets/feature-secret.ts';
export { ownedBy } from './core/workspace/owned-by.ts';
export { Workspace } from './core/workspace/workspace.ts';
export { AgentParams, json, jsonBody, openWorkspace, problems } from './http/api.ts';
export { pageOf, pageOfRecords, pageQuery } from './http/paging.ts';
export { Fault } from './platform/fault.ts';
export { BOOKKEEPING, topicUnder } from './platform/record-policies.ts';
export { put, recordType, remove, type Stored, unchanged, type Write } from './platform/record-type.ts';
export { CONTENDED, untilUncontended } from './platform/records.ts';
export { whenDue } from './platform/sweep.ts';
export { inThread, type ThreadTask } from './platform/threads.ts';
export { ports, type UserScope } from './platform/user-scope.ts';
