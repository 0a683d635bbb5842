import { z } from 'zod';
import { type Environment, readEnvironment } from '../environment.ts';

const Variables = z
  .object({
    WAKEFUL_SANDBOX: z.enum(['auto', 'off']).default('auto'),
    WAKEFUL_SANDBOX_DISK_MB: z.coerce.number().int().min(8).default(1024),
  })
  .transform((variables) => ({
    off: variables.WAKEFUL_SANDBOX === 'off',
    diskMb: variables.WAKEFUL_SANDBOX_DISK_MB,
  }));

export const readSandboxSettings = (environment: Environment) => readEnvironment(Variables, environment);
