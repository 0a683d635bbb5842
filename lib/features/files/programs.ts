import { extensionPoint } from '../../core/runs/extension-point.ts';

/** The programs that a feature lets the agent run on its files. A skill may require them. */
export const PROGRAMS = extensionPoint<{ names: readonly string[] }>();
