import type { Secret } from '../../platform/platform.ts';
import type { Settings } from '../runs/settings.ts';

/** A secret that is in this variable locally, and under this name in a tenant's `secrets` setting. */
export const secretNamed = (variable: string): FeatureSecret => ({
  variable,
  idVariable: `${variable}_SECRET`,
});

/** A secret of the operator's that a feature reads. */
export interface FeatureSecret extends Secret {
  /** What the doctor reports if the secret is not set. Undefined if these settings do not need it. */
  ifMissing?(settings: Settings): string | undefined;
  /** Throws a fault that says what is wrong with a value. A local server then does not start, and the doctor reports it. */
  assertValid?(value: string): unknown;
}
