import { z } from 'zod';
import { commaList } from '../../platform/environment.ts';

const address = z
  .url({ protocol: /^https?$/ })
  .refine((url) => !/^\w+:\/\/[^/]*@/.test(url), 'may not hold a user name or password');

/** PyPI serves its files from another host. */
const FILE_HOSTS: Record<string, string[]> = { 'https://pypi.org': ['https://files.pythonhosted.org'] };

export const ShellSettings = z
  .object({
    WAKEFUL_SANDBOX_MEMORY_MB: z.coerce.number().int().min(32).default(1024),
    WAKEFUL_SANDBOX_PROCESSES: z.coerce.number().int().min(4).default(128),
    WAKEFUL_PIP_INDEX: address.optional(),
    WAKEFUL_NPM_REGISTRY: address.optional(),
    WAKEFUL_PACKAGE_ORIGINS: commaList.pipe(z.array(address)).default([]),
  })
  .transform(({ WAKEFUL_PIP_INDEX: pipIndex, WAKEFUL_NPM_REGISTRY: npmRegistry, ...variables }) => ({
    memoryMb: variables.WAKEFUL_SANDBOX_MEMORY_MB,
    processes: variables.WAKEFUL_SANDBOX_PROCESSES,
    pipIndex,
    npmRegistry,
    /** The origins that any program may read packages from. */
    indexOrigins: [pipIndex, npmRegistry, ...variables.WAKEFUL_PACKAGE_ORIGINS]
      .flatMap((url) => (url ? new URL(url).origin : []))
      .flatMap((origin) => [origin, ...(FILE_HOSTS[origin] ?? [])]),
  }));
export type ShellSettings = z.infer<typeof ShellSettings>;

/** The variables that lead pip and npm to the operator's indexes. */
export function indexVariables({ pipIndex, npmRegistry }: ShellSettings): Record<string, string> {
  return {
    ...(pipIndex && { PIP_INDEX_URL: pipIndex }),
    ...(pipIndex?.startsWith('http:') && { PIP_TRUSTED_HOST: new URL(pipIndex).host }),
    ...(npmRegistry && { npm_config_registry: npmRegistry }),
  };
}
