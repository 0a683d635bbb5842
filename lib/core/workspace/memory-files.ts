export const HANDOFF = 'handoff.md';
export const BLANK_HANDOFF = '# Handoff\n\n## Done\n\n## Where it stands\n\n## Blocked by\n\n## Next\n';

export const DREAMS = 'DREAMS.md';
