import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Feature } from './core/feature.ts';

const paths = (process.env.WAKEFUL_FEATURES ?? '').split(',').flatMap((path) => path.trim() || []);

/** The modules that `WAKEFUL_FEATURES` names. In a function's bundle, infra/feature-parts.js writes this file anew. */
export const OWN_FEATURES: Promise<{ default: Feature }>[] = paths.map((path) =>
  import(pathToFileURL(resolve(path)).href).catch((error: unknown) => {
    console.error(`wakeful: ${path}, which WAKEFUL_FEATURES names, cannot be loaded. ${error}`);
    process.exit(1);
  }),
);
