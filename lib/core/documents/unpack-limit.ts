import { Fault } from '../../platform/fault.ts';

const MAX_UNPACKED_MB = 128;
export const MAX_UNPACKED_BYTES = MAX_UNPACKED_MB * 1024 * 1024;

export function assertUnpackable(bytes: number): void {
  if (bytes > MAX_UNPACKED_BYTES)
    throw new Fault('too_large', `it unpacks to more than the limit of ${MAX_UNPACKED_MB} MB.`);
}
