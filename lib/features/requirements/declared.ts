import type { SkillFile } from '../../core/workspace/skill-file.ts';
import type { Requirement } from './requirement.ts';

/** Skills name systems as Node does. */
const SYSTEMS = new Map([
  ['darwin', 'macOS'],
  ['win32', 'Windows'],
]);

/** What a skill's front matter says that it needs. */
export function declaredBy({ requires, systems, keyVariable }: Omit<SkillFile, 'body'>): Requirement[] {
  const each = (kind: Requirement['kind'], names: string[]) => names.map((name) => ({ kind, names: [name] }));
  const all: Requirement[] = [
    { kind: 'system', names: systems.map((name) => SYSTEMS.get(name) ?? name.toLowerCase()) },
    ...each('setting', requires.config),
    ...each('program', requires.bins),
    { kind: 'program', names: requires.anyBins },
    ...each('variable', [...requires.env, ...(keyVariable ? [keyVariable] : [])]),
  ];
  return all.filter(({ names }) => names.length > 0).map((one) => ({ ...one, declared: true }));
}
