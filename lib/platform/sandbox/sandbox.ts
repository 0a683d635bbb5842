import type { Duplex } from 'node:stream';

/** What a sandbox has for programs to use. */
export interface Toolset {
  /** The names of the commands on its `PATH`. */
  programs: string[];
  /** The top-level modules that its Python can import, besides the standard library. */
  pythonModules: string[];
}

/** The real sandbox's tools, or why there is none and how to get one. */
export type SandboxOffer = { toolset: Toolset } | { unavailable: string };

export interface SandboxOwner {
  user: string;
  agent: string;
  /** The agent's generation. A sandbox of an earlier one holds what has since been forgotten, and is never used. */
  generation: string;
}

/** The sole use of one runner, for one command. */
export interface Loan {
  /** The bytes to and from the runner. A warm runner still has what earlier loans sent it. */
  stream: Duplex;
  /** With `keep`, the runner stays warm for its owner. Without it, the runner ends with all that it started. */
  end(options: { keep: boolean }): Promise<void>;
}

/** Starts runners, and keeps them warm. Only the way to start one differs between platforms. */
export interface Sandbox {
  /** This is called for every turn, so it must be quick after the first time, and start no machine. */
  offer(): Promise<SandboxOffer>;
  /** Waits while the user has as many runners at work as they may. Throws `SandboxUnavailable` if none can start. */
  borrow(owner: SandboxOwner, signal: AbortSignal): Promise<Loan>;
  /** Ends every runner of an agent, whether it is at work or idle. */
  wipe(owner: Omit<SandboxOwner, 'generation'>): Promise<void>;
}

/** No runner could be started, or one failed its self-test. The message says why. */
export class SandboxUnavailable extends Error {
  override readonly name = 'SandboxUnavailable';
}

/** The most runners that one user has at work at once. */
export const RUNNERS_PER_USER = 3;

export function noSandbox(reason: string): Sandbox {
  return {
    offer: async () => ({ unavailable: reason }),
    borrow: () => Promise.reject(new SandboxUnavailable(reason)),
    wipe: async () => undefined,
  };
}
