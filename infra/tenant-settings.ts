import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import JSON5 from 'json5';
import { z } from 'zod';
import { Plans } from '../lib/core/accounts/plans.ts';
import { Origin, readSettings } from '../lib/core/runs/settings.ts';
import { secretNamed } from '../lib/core/secrets/feature-secret.ts';
import { Price } from '../lib/model/prices.ts';
import { describeIssues } from '../lib/platform/environment.ts';
import { messageOf } from '../lib/platform/fault.ts';
import { readSandboxSettings } from '../lib/platform/sandbox/settings.ts';
import { decodeText } from '../lib/text/text.ts';
import { checkWithFeatures } from './check-variables.ts';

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

const OAuthApp = z.strictObject({ clientId: z.string(), clientSecret: secret });

const SignInSettings = z.strictObject({
  selfSignUp: z.boolean().default(false),
  google: OAuthApp.optional(),
  apple: z
    .strictObject({ clientId: z.string(), teamId: z.string(), keyId: z.string(), privateKeySecret: secret })
    .optional(),
  /** Any other OpenID Connect provider, such as Microsoft or LINE. */
  oidc: z
    .array(
      OAuthApp.extend({
        name: z.string().regex(/^[A-Za-z][A-Za-z0-9]{2,31}$/, 'must be 3 to 32 letters and digits'),
        issuer: https,
      }),
    )
    .default([]),
});
export type SignInSettings = z.output<typeof SignInSettings>;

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
  /** Who may join the Cognito pool, and through which other accounts. */
  signIn: SignInSettings.optional(),
  /** A folder with your rules, templates, skills and brand. */
  profile: z.string().min(1).optional(),
  /** The modules of your own features. */
  features: z.array(z.string().regex(/^[^,]+$/)).default([]),
  plans: Plans.optional(),
  planClaim: z.string().min(1).optional(),
  /** MCP servers that every agent has. */
  connectors: z
    .array(
      z.strictObject({
        id: z.string(),
        url: https,
        tools: z
          .record(
            z.string(),
            z.strictObject({
              effect: z.enum(['read', 'draft', 'send']),
              output: z.enum(['trusted', 'untrusted']).optional(),
            }),
          )
          .optional(),
      }),
    )
    .optional(),
  /** Where events are sent. */
  webhookUrl: https.optional(),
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
    checkTogether(parsed.data);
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
  profile,
  features,
  plans,
  planClaim,
  connectors,
  webhookUrl,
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
    PROFILE: profile && resolve(profile),
    FEATURES: features.map((path) => resolve(path)).join() || undefined,
    PLANS: plans && JSON.stringify(plans),
    PLAN_CLAIM: planClaim,
    CONNECTORS: connectors && JSON.stringify(connectors),
    WEBHOOK_URL: webhookUrl,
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

function checkTogether({ identity, signIn, connectors = [], webhookUrl, secrets }: TenantSettings): void {
  if (identity && signIn)
    throw new Error('signIn: it sets up the Cognito pool, and with `identity` there is none');
  if (webhookUrl && !secrets.WAKEFUL_WEBHOOK_KEY)
    throw new Error('secrets.WAKEFUL_WEBHOOK_KEY: `webhookUrl` needs it');
  if (connectors.length > 0 && !secrets.WAKEFUL_CONNECTOR_KEY)
    throw new Error('secrets.WAKEFUL_CONNECTOR_KEY: `connectors` needs it');
}

/** What is allowed, and is probably a mistake. */
export function warningsOn({ signIn, budgets }: TenantSettings, variables: Record<string, string>): string[] {
  const isOpen = signIn && (signIn.selfSignUp || signIn.google || signIn.apple || signIn.oidc.length > 0);
  const isUncapped = isOpen && budgets.tenantDailyUsd === undefined && budgets.tenantMonthlyUsd === undefined;
  return [
    ...checkWithFeatures(variables),
    ...(isUncapped
      ? ['Anyone can sign up, and nothing caps what they spend together. Set budgets.tenantDailyUsd.']
      : []),
  ];
}

function rerankerVariables(reranker: TenantSettings['reranker']) {
  if (!reranker || reranker.kind === 'off') return {};
  const common = { RERANK: reranker.kind, RERANK_MODEL: reranker.model, RERANK_USD: reranker.usd };
  return reranker.kind === 'bedrock'
    ? { ...common, RERANK_REGION: reranker.region }
    : { ...common, RERANK_URL: reranker.url, RERANK_KEY_SECRET: reranker.keySecret };
}
