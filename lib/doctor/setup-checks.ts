import { type ModelError, STAND_IN } from '../model/model.ts';
import { SECOND, withDeadline } from '../platform/clock.ts';
import type { JobContext } from '../runs/job.ts';
import type { Verdict } from './finding.ts';

const MODEL_MS = 15 * SECOND;

const ADVICE: Partial<Record<ModelError['kind'], string>> = {
  key_refused: 'Set ANTHROPIC_API_KEY to a working key, and restart. On AWS, change the secret.',
  billing: "Add credit to the provider's account.",
  unknown_model:
    'Set WAKEFUL_MODEL, WAKEFUL_SMALL_MODEL or WAKEFUL_FALLBACK_MODEL to a model that your key can use.',
  over_budget: 'Raise the cap, or wait for it to pass.',
};

export async function checkConfiguration({ user, settings }: JobContext): Promise<Verdict[]> {
  const { search, prices, model, smallModel, fallbackModel } = settings;
  const unpriced = [...new Set([model, smallModel, fallbackModel])].filter((name) => name && !prices[name]);
  const verdicts = unpriced.map(
    (name): Verdict => ({
      status: 'warning',
      message: `${name} has no price, so it is charged as the dearest.`,
      advice: 'Set WAKEFUL_PRICES.',
    }),
  );
  if (search.provider && !(await user.secrets.get('search-api-key')))
    verdicts.push({
      status: 'error',
      message: `WAKEFUL_SEARCH is ${search.provider}, which has no key.`,
      advice: 'Set WAKEFUL_SEARCH_API_KEY.',
    });
  return verdicts;
}

/** One call of a few tokens to each model, which is the only way to know that the key works. */
export async function checkModels({ settings, model, signal }: JobContext): Promise<Verdict[]> {
  const tried = [...new Set([settings.model, settings.smallModel])].map(async (name): Promise<Verdict[]> => {
    const messages = [{ role: 'user' as const, content: [{ type: 'text' as const, text: 'Say OK.' }] }];
    const request = { model: name, maxTokens: 16, effort: undefined, system: [], tools: [], messages };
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
  });
  const verdicts = (await Promise.all(tried)).flat();
  return [...new Map(verdicts.map((verdict) => [verdict.message, verdict])).values()];
}
