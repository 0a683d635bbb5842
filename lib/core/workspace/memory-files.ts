export const HANDOFF = 'handoff.md';

export const DREAMS = 'DREAMS.md';
