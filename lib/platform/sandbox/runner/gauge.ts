import { readdirSync, readFileSync, statfsSync } from 'node:fs';
import { BOUNDS } from '../bounds.ts';
import type { Excess, Limits } from '../protocol.ts';
import { DATA } from './system.ts';

/** A write that did not fit can leave a little room unused. */
const FULL_BYTES = 256 * 1024;
/** The shell that waits for the command, and the bubblewrap that waits for that. */
const OWN_PROCESSES = 2;

/** Returns a function that gives the limit which the command has passed by now, if any. */
export function gauge({ memoryMb, processes }: Limits): () => Excess['kind'] | undefined {
  const before = { pids: new Set(pids()), freeFiles: statfsSync(DATA).ffree };
  return () => {
    const { bavail, bsize, ffree } = statfsSync(DATA);
    if (bavail * bsize < FULL_BYTES) return 'disk';
    if (before.freeFiles - ffree > BOUNDS.newFiles) return 'files';
    const started = pids().filter((pid) => !before.pids.has(pid));
    if (started.length > processes + OWN_PROCESSES) return 'processes';
    const isOver = (measure: (pid: string) => number) =>
      started.reduce((sum, pid) => sum + measure(pid), 0) > memoryMb * 1024;
    return isOver(residentKib) && isOver(proportionalKib) ? 'memory' : undefined;
  };
}

const pids = () => readdirSync('/proc').filter((name) => /^\d+$/.test(name));

/** This is quick to read, but counts what forks share once for each. Programs and libraries are left out. */
const residentKib = (pid: string) =>
  sumIn(`/proc/${pid}/status`, /^(?:RssAnon|RssShmem|VmSwap):\s+(\d+)/gm) ?? 0;

const proportionalKib = (pid: string) =>
  sumIn(`/proc/${pid}/smaps_rollup`, /^(?:Pss_Anon|Pss_Shmem|SwapPss):\s+(\d+)/gm) ?? residentKib(pid);

/** Undefined if the process has ended since it was listed, or hides the file. */
function sumIn(file: string, amounts: RegExp): number | undefined {
  try {
    return [...readFileSync(file, 'utf8').matchAll(amounts)].reduce(
      (sum, [, amount]) => sum + Number(amount),
      0,
    );
  } catch {
    return undefined;
  }
}
