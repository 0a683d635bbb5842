import { z } from 'zod';
import { type Environment, readEnvironment } from '../../environment.ts';
import { noSandbox, type Sandbox } from '../../sandbox/sandbox.ts';
import { readSandboxSettings } from '../../sandbox/settings.ts';
import { IMAGE_TOOLSET } from './image.ts';
import type { MicrovmPool, PoolParts } from './pool.ts';

/** The stack sets these if it has a sandbox. */
const Variables = z.object({
  WAKEFUL_MICROVM_IMAGE: z.string(),
  WAKEFUL_MICROVM_IMAGE_VERSION: z.string(),
  WAKEFUL_MICROVM_INGRESS: z.string(),
  WAKEFUL_MICROVM_EGRESS: z.string(),
});

export function microvmSandbox(environment: Environment, parts: Omit<PoolParts, 'target'>): Sandbox {
  if (!environment.WAKEFUL_MICROVM_IMAGE)
    return noSandbox('To run real programs, add `"sandbox": {}` to the tenant\'s settings file and deploy.');

  const variables = readEnvironment(Variables, environment);
  const target = {
    image: variables.WAKEFUL_MICROVM_IMAGE,
    imageVersion: variables.WAKEFUL_MICROVM_IMAGE_VERSION,
    ingress: variables.WAKEFUL_MICROVM_INGRESS,
    egress: variables.WAKEFUL_MICROVM_EGRESS,
  };
  let loading: Promise<MicrovmPool> | undefined;
  // Most invocations run no command, and need load neither the SDK's client nor the WebSocket library.
  const pool = () => {
    loading ??= import('./pool.ts').then(({ MicrovmPool }) => new MicrovmPool({ ...parts, target }));
    return loading;
  };
  const isOff = readSandboxSettings(environment).off;

  return {
    offer: async () => ({ toolset: IMAGE_TOOLSET }),
    borrow: async (owner, signal) => (await pool()).borrow(owner, signal),
    ...(isOff && noSandbox("WAKEFUL_SANDBOX is off in the tenant's `variables`.")),
    // Machines from before the sandbox was switched off may still hold an agent's files.
    wipe: async (owner) => (await pool()).wipe(owner),
  };
}
