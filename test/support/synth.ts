import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll } from 'vitest';

/** Runs `cdk synth` with no arguments but an output folder, no credentials and no Docker. */
async function synthesize(folder) {
  const env = {
    PATH: process.env.PATH,
    HOME: folder,
    CDK_DOCKER: 'false',
    AWS_EC2_METADATA_DISABLED: 'true',
    CDK_DISABLE_CLI_TELEMETRY: 'true',
  };
  const out = join(folder, 'cdk.out');
  await promisify(execFile)('node_modules/.bin/cdk', ['synth', '--quiet', '--output', out], { env });
  const read = (name) => JSON.parse(readFileSync(join(out, name), 'utf8'));
  const all = Object.values(read('Wakeful-default.template.json').Resources);
  const resources = (type) => all.filter(({ Type }) => Type === `AWS::${type}`);
  const functions = Object.fromEntries(
    resources('Lambda::Function').map(({ Properties, Metadata }) => {
      const [name] = Properties.Handler.split('.');
      return [name, { ...Properties, file: join(out, Metadata['aws:asset:path'], `${name}.mjs`) }];
    }),
  );
  return { resources, functions, validation: read('validation-report.json') };
}

/** Synthesizes once for a test file, outside the project so that no bundle can find a node_modules. */
export function synthesizedOnce() {
  const folder = mkdtempSync(join(tmpdir(), 'wakeful-synth-'));
  let stack;
  beforeAll(async () => {
    stack = await synthesize(folder);
  }, 170_000);
  afterAll(() => rmSync(folder, { recursive: true }));
  return () => stack;
}
