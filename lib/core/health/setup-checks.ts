import { z } from 'zod';
import { type ModelError, STAND_IN } from '../../model/model.ts';
import { replySchema } from '../../model/tool-schema.ts';
import { SECOND, withDeadline } from '../../platform/clock.ts';
import { messageOf } from '../../platform/fault.ts';
import { ports } from '../../platform/user-scope.ts';
import type { Diagnosis } from '../runs/health-check.ts';
import type { JobContext } from '../runs/job.ts';
import { modelsIn } from '../runs/settings.ts';
import { fitToBudget } from '../workspace/prompt-budget.ts';
import { readPromptFiles, withoutUntrusted } from '../workspace/prompt-files.ts';
import { type Configurable, doubtsAbout } from './unknown-names.ts';

const MODEL_MS = 15 * SECOND;

const ADVICE: Partial<Record<ModelError['kind'], string>> = {
  key_refused: 'Set ANTHROPIC_API_KEY to a working key, and restart. On AWS, change the secret.',
  billing: "Add credit to the provider's account.",
  unknown_model:
    'Set WAKEFUL_MODEL, WAKEFUL_SMALL_MODEL or WAKEFUL_FALLBACK_MODEL to a model that your key can use.',
  over_budget: 'Raise the cap, or wait for it to pass.',
};

export async function checkConfiguration(
  { user, settings }: JobContext,
  features: Configurable[],
): Promise<Diagnosis[]> {
  const unpriced = modelsIn(settings).filter((name) => !settings.prices[name]);
  const faults = unpriced.map(
    (name): Diagnosis => ({
      status: 'warning',
      message: `${name} has no price, so it is charged as the dearest.`,
      advice: 'Set WAKEFUL_PRICES.',
    }),
  );

  for (const message of doubtsAbout(settings, features)) faults.push({ status: 'warning', message });

  for (const secret of features.flatMap(({ secrets = [] }) => secrets)) {
    const message = secret.ifMissing?.(settings);
    const value = message || secret.assertValid ? await ports.secrets(user).get(secret) : undefined;
    if (message && !value) faults.push({ status: 'error', message, advice: `Set ${secret.variable}.` });
    try {
      if (value) secret.assertValid?.(value);
    } catch (error) {
      faults.push({ status: 'error', message: messageOf(error) });
    }
  }
  return faults;
}

/** Makes one call of a few tokens to each model, which is the only way to know that the key works. */
export async function checkModels({ settings, model, signal }: JobContext): Promise<Diagnosis[]> {
  const tried = [...new Set([settings.model, settings.smallModel])].map(
    async (name): Promise<Diagnosis[]> => {
      const messages = [{ role: 'user' as const, content: [{ type: 'text' as const, text: 'Say OK.' }] }];
      // The small model's calls have a schema, which some providers refuse.
      const schema = name === settings.smallModel ? replySchema(z.object({ ok: z.boolean() })) : undefined;
      const request = {
        model: name,
        maxTokens: 16,
        effort: undefined,
        system: [],
        tools: [],
        messages,
        schema,
      };
      const result = await withDeadline(signal, MODEL_MS, (limited) =>
        model(request, { signal: limited, purpose: 'doctor', onText: () => undefined }),
      );
      if (result.answeredBy === STAND_IN)
        return [
          {
            status: 'warning',
            message: 'There is no API key, so the offline stand-in answers.',
            advice: ADVICE.key_refused,
          },
        ];
      if (result.kind === 'reply') return [];

      const error = result.kind === 'error' ? result.error : undefined;
      const advice =
        (error && ADVICE[error.kind]) ?? 'Check the network and ANTHROPIC_BASE_URL, and try again.';
      return [
        { status: 'error', message: `${name}: ${error?.message ?? 'It did not answer in time.'}`, advice },
      ];
    },
  );

  const faults = (await Promise.all(tried)).flat();
  return [...new Map(faults.map((fault) => [fault.message, fault])).values()];
}

export async function checkPrompt({ workspace, settings }: JobContext): Promise<Diagnosis[]> {
  const files = fitToBudget((await readPromptFiles(workspace)).map(withoutUntrusted), settings.promptBudget);
  return files.flatMap(({ problem, truncated }): Diagnosis[] => {
    const advice = truncated ? 'Send the agent /tidy-memory, or raise WAKEFUL_PROMPT_FILE_CHARS.' : undefined;
    return problem ? [{ status: 'warning', message: problem, advice }] : [];
  });
}
