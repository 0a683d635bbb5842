import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { z } from 'zod';

const MAX_LAMBDA_BYTES = 4096;

/** The stack's own variables take most of the rest, and their length is not known until it is deployed. */
const ROOMY_BYTES = 2400;

const Report = z.object({ problem: z.string().optional(), warnings: z.array(z.string()) });

const reports = new Map<string, z.infer<typeof Report>>();

/**
 * Throws if a variable is wrong, and returns warnings. The features load asynchronously and CDK cannot wait, so another
 * process asks them.
 */
export function checkWithFeatures(variables: Record<string, string>): string[] {
  // The functions do not get these two as they are.
  const { WAKEFUL_FEATURES, WAKEFUL_PROFILE: _, ...passed } = variables;
  const bytes = Buffer.byteLength(JSON.stringify(passed));
  if (bytes > MAX_LAMBDA_BYTES)
    throw new Error(`The settings make ${bytes} bytes of variables, and Lambda allows ${MAX_LAMBDA_BYTES}.`);
  if (Object.keys(variables).length === 0) return [];

  const given = JSON.stringify(variables);
  const program = fileURLToPath(new URL('../dist/check-settings.js', import.meta.url));
  const ask = () =>
    execFileSync(process.execPath, [program, given], {
      encoding: 'utf8',
      env: { ...process.env, WAKEFUL_FEATURES },
    });
  const report = reports.get(given) ?? Report.parse(JSON.parse(ask().trim().split('\n').at(-1) ?? ''));
  reports.set(given, report);
  if (report.problem) throw new Error(report.problem);
  const tight = `The settings make ${bytes} bytes of variables. With the stack's own, they may pass Lambda's limit of ${MAX_LAMBDA_BYTES}.`;
  return [...report.warnings, ...(bytes > ROOMY_BYTES ? [tight] : [])];
}
