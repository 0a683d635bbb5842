import type { Scrub } from '../../platform/record-policies.ts';
import { type Card, type Change, nameFor } from './card.ts';

export function scrubbedCard(card: Card, scrub: Scrub): Card {
  return {
    ...scrubbedFace(card, scrub),
    activity: card.activity && scrub(card.activity),
    files: card.files.filter((path) => scrub(path) === path),
    news: card.news.map(scrub),
    verdicts: card.verdicts.map((verdict) => ({
      ...verdict,
      checks: verdict.checks.map(({ criterion, met, reason }) => ({
        criterion: scrub(criterion),
        met,
        reason: scrub(reason),
      })),
    })),
  };
}

export function scrubbedFace<T extends Change['set']>(face: T, scrub: Scrub): T {
  const { name, criteria, error, blockedBy } = face;
  const texts = (['title', 'goal', 'progress', 'nextStep', 'result', 'answer'] as const).flatMap((field) => {
    const value = face[field];
    return typeof value === 'string' ? [[field, scrub(value)]] : [];
  });
  // A name may be the first few words of a title, too few for the scrubber to recognise as a copy.
  const words = name === nameFor(face.title ?? '') ? undefined : name?.replaceAll('-', ' ');
  const renamed =
    name !== undefined &&
    ((face.title !== undefined && scrub(face.title) !== face.title) ||
      (words !== undefined && scrub(words) !== words));
  return {
    ...face,
    ...Object.fromEntries(texts),
    ...(renamed && { name: 'forgotten' }),
    ...(criteria && { criteria: criteria.map(scrub) }),
    ...(error && {
      error: {
        ...error,
        message: scrub(error.message),
        ...(error.detail && { detail: scrub(error.detail) }),
      },
    }),
    ...(blockedBy && {
      blockedBy: blockedBy.map((wait) =>
        wait.kind === 'answer' ? { ...wait, question: scrub(wait.question) } : wait,
      ),
    }),
  };
}
