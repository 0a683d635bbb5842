import { z } from 'zod';
import { DEFAULT_PRICES, Price } from '../../model/prices.ts';
import {
  assertEnvironment,
  commaList,
  type Environment,
  environmentReader,
  jsonText,
} from '../../platform/environment.ts';
import { type Plan, Plans } from '../accounts/plans.ts';

/** A longer prompt costs five times as much on the default small model. */
const SMALL_CONTEXT_TOKENS = 100_000;

/** Bedrock takes a request of 20 MB. In base64, this and the tools' pictures leave 2 MB of that for text. */
const BEDROCK_ATTACHMENT_BYTES = 9_500_000;

const count = (fallback: number, least = 1) => z.coerce.number().int().min(least).default(fallback);

const dollars = z.coerce.number().nonnegative().optional();

export const Origin = z
  .string()
  .regex(/^[a-z]+:\/\/[^/\s*]+$/, 'must be an origin such as https://app.example.com');

const unless = <T extends string>(value: T | 'off') => (value === 'off' ? undefined : value);

export const Variables = z
  .object({
    WAKEFUL_MODEL: z.string().default('claude-sonnet-5-6'),
    WAKEFUL_FALLBACK_MODEL: z.string().default('claude-sonnet-5-5'),
    WAKEFUL_SMALL_MODEL: z.string().default('claude-haiku-5-5'),

    WAKEFUL_USER_DAILY_USD: dollars,
    WAKEFUL_USER_MONTHLY_USD: dollars,
    WAKEFUL_TENANT_DAILY_USD: dollars,
    WAKEFUL_TENANT_MONTHLY_USD: dollars,
    WAKEFUL_PLANS: jsonText.pipe(Plans).default([]),
    WAKEFUL_PLAN_CLAIM: z.string().optional(),
    WAKEFUL_BEDROCK_PREFIX: z.string().optional(),
    WAKEFUL_RATE_LIMIT: z.union(
      [z.literal('off'), count(600)],
      'must be a number of requests a minute, or off',
    ),
    WAKEFUL_ALLOWED_ORIGINS: commaList.pipe(z.array(Origin)).default([]),

    WAKEFUL_EFFORT: z.enum(['low', 'medium', 'high', 'xhigh', 'max', 'off']).default('medium'),
    WAKEFUL_PRICES: jsonText.pipe(z.record(z.string(), Price)).optional(),
    WAKEFUL_MAX_TOKENS: count(16_000),
    WAKEFUL_CONTEXT_TOKENS: count(100_000, 2000),
    WAKEFUL_SMALL_CONTEXT_TOKENS: z.coerce.number().int().min(2000).optional(),
    WAKEFUL_MAX_STEPS: count(50),
    WAKEFUL_MAX_RUN_USD: z.coerce.number().positive().default(5),
    WAKEFUL_RETRY_BASE_MS: count(500),
    WAKEFUL_PROMPT_FILE_CHARS: count(20_000, 100),
    WAKEFUL_PROMPT_TOTAL_CHARS: count(150_000, 1000),
  })
  .transform((variables) => ({
    model: variables.WAKEFUL_MODEL,
    fallbackModel: unless(variables.WAKEFUL_FALLBACK_MODEL),
    smallModel: variables.WAKEFUL_SMALL_MODEL,

    ceilings: { day: variables.WAKEFUL_USER_DAILY_USD, month: variables.WAKEFUL_USER_MONTHLY_USD },
    tenantCaps: { day: variables.WAKEFUL_TENANT_DAILY_USD, month: variables.WAKEFUL_TENANT_MONTHLY_USD },
    plans: variables.WAKEFUL_PLANS,
    planClaim: variables.WAKEFUL_PLAN_CLAIM,
    requestsAMinute: variables.WAKEFUL_RATE_LIMIT === 'off' ? undefined : variables.WAKEFUL_RATE_LIMIT,
    allowedOrigins: variables.WAKEFUL_ALLOWED_ORIGINS,

    effort: unless(variables.WAKEFUL_EFFORT),
    prices: { ...DEFAULT_PRICES, ...variables.WAKEFUL_PRICES },
    attachmentBytes: variables.WAKEFUL_BEDROCK_PREFIX ? BEDROCK_ATTACHMENT_BYTES : undefined,
    maxTokens: variables.WAKEFUL_MAX_TOKENS,
    contextTokens: variables.WAKEFUL_CONTEXT_TOKENS,
    smallContextTokens:
      variables.WAKEFUL_SMALL_CONTEXT_TOKENS ??
      Math.min(variables.WAKEFUL_CONTEXT_TOKENS, SMALL_CONTEXT_TOKENS),
    maxSteps: variables.WAKEFUL_MAX_STEPS,
    maxRunUsd: variables.WAKEFUL_MAX_RUN_USD,
    retryBaseMs: variables.WAKEFUL_RETRY_BASE_MS,
    promptBudget: {
      fileChars: variables.WAKEFUL_PROMPT_FILE_CHARS,
      totalChars: variables.WAKEFUL_PROMPT_TOTAL_CHARS,
    },
  }));

export interface Settings extends z.infer<typeof Variables> {
  /** The plan of the user for whom the work is done. Only a run's and a job's settings have it. */
  plan?: Plan;
  /** The names of the variables that are set. */
  variables: string[];
  /** Reads a feature's own variables, by the schema that is its `settings`. */
  of<T>(schema: z.ZodType<T>): T;
}

/** The settings of a user's work. A plan with a model has only its own fallback, because the tenant's may cost more. */
export function onPlan(base: Settings, plan: Plan | undefined): Settings {
  if (!plan) return base;
  const fallbackModel = unless(plan.fallbackModel ?? (plan.model ? 'off' : (base.fallbackModel ?? 'off')));
  return { ...base, plan, model: plan.model ?? base.model, fallbackModel };
}

/** Every model that these settings may call. */
export function modelsIn({ model, fallbackModel, smallModel, plans }: Settings): string[] {
  const ofPlans = plans.flatMap((plan) => [plan.model, unless(plan.fallbackModel ?? 'off')]);
  return [...new Set([model, fallbackModel, smallModel, ...ofPlans].filter((one) => one !== undefined))];
}

/** The settings of a run on the small model. It has no fallback, which would cost many times as much unasked. */
export function onSmallModel(base: Settings): Settings {
  return {
    ...base,
    model: base.smallModel,
    fallbackModel: undefined,
    effort: base.effort && 'low',
    contextTokens: base.smallContextTokens,
  };
}

/** Refuses a wrong value of the core's variables, and of those of the features that are given. */
export function readSettings(environment: Environment, features: { settings?: z.ZodType }[] = []): Settings {
  assertEnvironment([Variables, ...features.flatMap(({ settings }) => settings ?? [])], environment);
  const of = environmentReader(environment);
  return { ...of(Variables), variables: Object.keys(environment), of };
}
