// The mark is a moment after the runner's own last change to its disk. Whatever is newer is a command's doing.
import { execFile } from 'node:child_process';
import { statSync, writeFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import { DATA, SCRATCH } from './system.ts';

const MARK = '/tmp/mark';

let [markedAt, clockOffset] = [0, 0];
const wasClockSetBack = () => offsetNow() < clockOffset - 2;
const offsetNow = () => Date.now() - performance.now();

/** File times move in steps. This resolves once a change to a file would have a later time than the mark. */
export async function setMark(): Promise<void> {
  [markedAt, clockOffset] = [touch(MARK), offsetNow()];
  while (touch(`${MARK}-passed`) <= markedAt && !wasClockSetBack()) await setTimeout(1);
}

function touch(path: string): number {
  writeFileSync(path, 'now');
  return statSync(path).mtimeMs;
}

/** Whether a command may have changed anything. Most change nothing, and this is several times as quick as a scan. */
export async function isAnythingNewer(): Promise<boolean> {
  const newer = [
    '-cnewer',
    MARK,
    '(',
    '!',
    '-path',
    `${SCRATCH}*`,
    '-o',
    '-type',
    'f',
    ')',
    '-print',
    '-quit',
  ];
  const found = await promisify(execFile)('find', [DATA, '-mindepth', '1', ...newer]).catch(() => undefined);
  return found?.stdout !== '' || wasClockSetBack();
}

/** Whether a command may have changed what has this signature. */
export function mayBeNewer(signature: string): boolean {
  return 1000 * Number(signature.split(' ')[1]) > markedAt || wasClockSetBack();
}
