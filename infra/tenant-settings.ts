import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import JSON5 from 'json5';
import { z } from 'zod';
import { Origin, readSettings } from '../lib/core/runs/settings.ts';
import { secretNamed } from '../lib/core/secrets/feature-secret.ts';
import { Price } from '../lib/model/prices.ts';
import { describeIssues } from '../lib/platform/environment.ts';
import { messageOf } from '../lib/platform/fault.ts';
import { readSandboxSettings } from '../lib/platform/sandbox/settings.ts';
import { decodeText } from '../lib/text/text.ts';

const arn = (service: string) =>
  z
    .string()
    .regex(new RegExp(`^arn:[\\w-]+:${service}:[\\w-]+:\\d{12}:\\S+$`), `must be an ARN of ${service}`);
const https = z.url({ protocol: /^https$/ });
const dollars = z.number().nonnegative();
const secret = arn('secretsmanager').regex(/-\w{6}$/, 'must be the whole ARN, with its six last characters');

const SandboxSettings = z.strictObject(
  {
    dailySeconds: z.number().int().nonnegative().optional(),
    pipIndex: z.string().optional(),
    npmRegistry: z.string().optional(),
    /** The sizes that Lambda offers. A machine may use four times as much, and is billed for what it uses above this. */
    memoryMb: z.literal([512, 1024, 2048, 4096, 8192]).default(2048),
    diskMb: z.number().int().optional(),
    /** The version of Lambda's own base image, `al2023-1`, on which the container runs. */
    baseImageVersion: z
      .string()
      .regex(/^\d+(\.\d+)?$/, 'must be like "1", in quotes')
      .default('1'),
  },
  {
    error: ({ code }) =>
      code === 'invalid_type' ? 'must be an object, such as {}, or be left out' : undefined,
  },
);
export type SandboxSettings = z.output<typeof SandboxSettings>;

/** What an operator writes in tenants/NAME.json. Every field may be left out. */
export const TenantSettings = z.strictObject({
  account: z
    .string()
    .regex(/^\d{12}$/, 'must be 12 digits, in quotes')
    .optional(),
  region: z
    .string()
    .regex(/^[a-z]{2}(-[a-z]+)+-\d$/, 'must be a region such as eu-west-1')
    .optional(),
  models: z
    .strictObject({
      provider: z.enum(['anthropic', 'bedrock']).default('anthropic'),
      /** What makes a model's id into that of a Bedrock inference profile. */
      bedrockPrefix: z
        .string()
        .regex(/^([a-z-]+\.)?anthropic\.$/, 'must be like global.anthropic.')
        .default('global.anthropic.'),
      main: z.string().optional(),
      fallback: z.string().optional(),
      small: z.string().optional(),
      effort: z.string().optional(),
      prices: z.record(z.string(), Price).optional(),
    })
    .prefault({}),
  embedder: z
    .discriminatedUnion('kind', [
      z.strictObject({ kind: z.literal('bedrock'), model: z.string().optional() }),
      z.strictObject({
        kind: z.literal('openai'),
        model: z.string(),
        url: https,
        keySecret: secret.optional(),
      }),
      z.strictObject({ kind: z.literal('off') }),
    ])
    .optional(),
  reranker: z
    .discriminatedUnion('kind', [
      z.strictObject({
        kind: z.literal('bedrock'),
        model: z.string().optional(),
        region: z
          .string()
          .regex(/^[a-z-]+-\d+$/, 'must be an AWS region')
          .optional(),
        usd: z.number().nonnegative().optional(),
      }),
      z.strictObject({
        kind: z.literal('endpoint'),
        model: z.string(),
        url: https,
        keySecret: secret.optional(),
        usd: z.number().nonnegative().optional(),
      }),
      z.strictObject({ kind: z.literal('off') }),
    ])
    .optional(),
  transcriber: z
    .discriminatedUnion('kind', [
      z.strictObject({ kind: z.literal('amazon'), usd: dollars.optional() }),
      z.strictObject({
        kind: z.literal('endpoint'),
        url: https,
        model: z.string().optional(),
        keySecret: secret.optional(),
        usd: dollars.optional(),
      }),
    ])
    .optional(),
  search: z.strictObject({ provider: z.enum(['brave', 'exa']), keySecret: secret }).optional(),
  budgets: z
    .strictObject({
      runUsd: dollars,
      userDailyUsd: dollars,
      userMonthlyUsd: dollars,
      tenantDailyUsd: dollars,
      tenantMonthlyUsd: dollars,
    })
    .partial()
    .default({}),
  /** In the place of a Cognito pool. */
  identity: z
    .strictObject({ issuer: https, audiences: z.array(z.string().regex(/^[^,\s]+$/)).min(1) })
    .optional(),
  /** Where Cognito may send a user after signing in, beside the web app: a mobile app's own address. */
  signInRedirects: z.array(z.url()).default([]),
  push: z
    .strictObject({
      contact: z.string(),
      apns: arn('sns'),
      apnsSandbox: arn('sns'),
      fcm: arn('sns'),
    })
    .partial()
    .default({}),
  telegram: z.strictObject({ tokenSecret: secret }).optional(),
  /** For each variable that holds a channel's or a feature's secret on a laptop, the secret that holds it here. */
  secrets: z.record(z.string().regex(/^[A-Z][A-Z0-9_]*$/), secret).default({}),
  /** With this, `bash` runs real programs, in Lambda MicroVMs. */
  sandbox: SandboxSettings.optional(),
  allowedOrigins: z.array(Origin).default([]),
  alarmEmail: z.email().optional(),
  runbookUrl: https.optional(),
  domain: z.strictObject({ name: z.hostname(), certificateArn: arn('acm') }).optional(),
  requestsASecond: z.number().int().min(1).default(500),
  backgroundWorkers: z.number().int().min(2).max(1000).default(200),
  /** Any other of the server's settings. */
  variables: z
    .record(
      z.string().regex(/^(WAKEFUL_(?!.*(API_KEY|DATA_KEY|_TOKEN)$)\w+|ANTHROPIC_BASE_URL|NODE_OPTIONS)$/),
      z.string(),
    )
    .default({}),
});
export type TenantSettings = z.output<typeof TenantSettings>;
export type TenantSettingsInput = z.input<typeof TenantSettings>;

export function parseTenantSettings(given: unknown, source = 'The settings'): TenantSettings {
  const parsed = TenantSettings.safeParse(given);
  if (!parsed.success) throw new Error(`${source}: ${describeIssues(parsed.error)}`);
  try {
    // Otherwise a bad value would be found only when a function starts.
    readSettings(variablesOf(parsed.data));
    checkSandboxDisk(parsed.data);
    // These are the only ways in which a feature's variable can be given a wrong value.
    const { push, sandbox, variables } = parsed.data;
    if (push.contact || sandbox || Object.keys(variables).length > 0)
      checkWithFeatures(variablesOf(parsed.data));
  } catch (error) {
    throw new Error(`${source}: ${messageOf(error).replace('Check the environment. ', '')}`);
  }
  return parsed.data;
}

/** Undefined if there is no such file. It may have comments. */
export function readTenantSettings(file: string): TenantSettings | undefined {
  if (!existsSync(file)) return undefined;
  const parse = (): unknown => {
    try {
      return JSON5.parse(decodeText(readFileSync(file))?.text ?? '');
    } catch (error) {
      throw new Error(`${file}: ${messageOf(error)}`);
    }
  };
  return parseTenantSettings(parse(), file);
}

export function variablesOf({
  models,
  embedder,
  reranker,
  transcriber,
  secrets,
  search,
  budgets,
  push,
  telegram,
  sandbox,
  allowedOrigins,
  variables,
}: TenantSettings): Record<string, string> {
  const named = {
    MODEL: models.main,
    FALLBACK_MODEL: models.fallback,
    SMALL_MODEL: models.small,
    EFFORT: models.effort,
    PRICES: models.prices && JSON.stringify(models.prices),
    BEDROCK_PREFIX: models.provider === 'bedrock' ? models.bedrockPrefix : undefined,
    EMBEDDINGS: embedder?.kind,
    EMBEDDINGS_MODEL: embedder && 'model' in embedder ? embedder.model : undefined,
    EMBEDDINGS_URL: embedder?.kind === 'openai' ? embedder.url : undefined,
    EMBEDDINGS_KEY_SECRET: embedder?.kind === 'openai' ? embedder.keySecret : undefined,
    ...rerankerVariables(reranker),
    TRANSCRIBE: transcriber?.kind,
    TRANSCRIBE_USD: transcriber?.usd,
    ...(transcriber?.kind === 'endpoint' && {
      TRANSCRIBE_URL: transcriber.url,
      TRANSCRIBE_MODEL: transcriber.model,
      TRANSCRIBE_KEY_SECRET: transcriber.keySecret,
    }),
    SEARCH: search?.provider,
    SEARCH_KEY_SECRET: search?.keySecret,
    MAX_RUN_USD: budgets.runUsd,
    USER_DAILY_USD: budgets.userDailyUsd,
    USER_MONTHLY_USD: budgets.userMonthlyUsd,
    TENANT_DAILY_USD: budgets.tenantDailyUsd,
    TENANT_MONTHLY_USD: budgets.tenantMonthlyUsd,
    PUSH_CONTACT: push.contact,
    PUSH_APNS_ARN: push.apns,
    PUSH_APNS_SANDBOX_ARN: push.apnsSandbox,
    PUSH_FCM_ARN: push.fcm,
    TELEGRAM_TOKEN_SECRET: telegram?.tokenSecret,
    SANDBOX_DAILY_SECONDS: sandbox?.dailySeconds,
    SANDBOX_DISK_MB: sandbox?.diskMb,
    PIP_INDEX: sandbox?.pipIndex,
    NPM_REGISTRY: sandbox?.npmRegistry,
    ALLOWED_ORIGINS: allowedOrigins.join(',') || undefined,
  };
  const set = Object.entries(named).flatMap(([name, value]) =>
    value === undefined ? [] : [[`WAKEFUL_${name}`, String(value)]],
  );
  const ids = Object.entries(secrets).map(([name, id]) => [secretNamed(name).idVariable, id]);
  return { ...variables, ...Object.fromEntries([...ids, ...set]) };
}

/** A runner's disk is in memory, and half of the most that a machine may use is left to its programs. */
function checkSandboxDisk(settings: TenantSettings): void {
  if (!settings.sandbox) return;
  const { diskMb } = readSandboxSettings(variablesOf(settings));
  const most = 2 * settings.sandbox.memoryMb;
  if (diskMb > most)
    throw new Error(`sandbox.diskMb: must be at most ${most}, which is twice sandbox.memoryMb`);
}

/** The features load asynchronously and CDK cannot wait, so another process checks their variables. */
function checkWithFeatures(variables: Record<string, string>): void {
  const program = fileURLToPath(new URL('../dist/check-settings.js', import.meta.url));
  const problem = execFileSync(process.execPath, [program, JSON.stringify(variables)], { encoding: 'utf8' });
  if (problem) throw new Error(problem.trim());
}

function rerankerVariables(reranker: TenantSettings['reranker']) {
  if (!reranker || reranker.kind === 'off') return {};
  const common = { RERANK: reranker.kind, RERANK_MODEL: reranker.model, RERANK_USD: reranker.usd };
  return reranker.kind === 'bedrock'
    ? { ...common, RERANK_REGION: reranker.region }
    : { ...common, RERANK_URL: reranker.url, RERANK_KEY_SECRET: reranker.keySecret };
}
