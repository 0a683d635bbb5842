import { execFile, spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';

/** Runs `cdk synth` with no credentials and no Docker. Use a folder outside the project, so that no bundle can find a node_modules. */
export async function synthesize(folder, { tenant = 'default', settings, root = '.' } = {}) {
  const env = {
    PATH: process.env.PATH,
    HOME: folder,
    CDK_DOCKER: 'false',
    AWS_EC2_METADATA_DISABLED: 'true',
    CDK_DISABLE_CLI_TELEMETRY: 'true',
  };
  const out = join(folder, 'cdk.out');
  const context = [
    ...(tenant === 'default' ? [] : ['-c', `tenant=${tenant}`]),
    ...(settings ? ['-c', `settings=${settings}`] : []),
  ];
  await promisify(execFile)('node_modules/.bin/cdk', ['synth', '--quiet', '--output', out, ...context], {
    cwd: root,
    env,
  });
  return readAssembly(out, tenant);
}

/** The default tenant with a sandbox. */
export function synthesizeWithSandbox(folder) {
  const settings = join(folder, 'sandbox.json');
  writeFileSync(settings, '{ "sandbox": {} }');
  return synthesize(folder, { settings });
}

export function readAssembly(out, tenant = 'default') {
  const read = (name) => JSON.parse(readFileSync(join(out, name), 'utf8'));
  const file = join(out, `Wakeful-${tenant}.template.json`);
  const template = read(`Wakeful-${tenant}.template.json`);
  const resources = (type) =>
    Object.entries(template.Resources).flatMap(([id, one]) =>
      one.Type === `AWS::${type}` ? { id, ...one } : [],
    );
  const functions = Object.fromEntries(
    resources('Lambda::Function').map(({ id, Properties, Metadata }) => {
      const [name] = Properties.Handler.split('.');
      return [name, { id, ...Properties, file: join(out, Metadata['aws:asset:path'], `${name}.mjs`) }];
    }),
  );
  const [image] = resources('Lambda::MicrovmImage').map(({ Properties }) => {
    const [hash] = /\w{64}(?=\.zip)/.exec(JSON.stringify(Properties.CodeArtifact));
    return { ...Properties, folder: join(out, `asset.${hash}`) };
  });
  return { out, file, template, resources, functions, image, validation: read('validation-report.json') };
}

/** Returns cfn-lint's exit code, followed by all that it printed. */
export function lint({ file }) {
  const { status, stdout, stderr } = spawnSync('.moto/bin/cfn-lint', [file], { encoding: 'utf8' });
  return `${status}${stdout}${stderr}`;
}

const PSEUDO = {
  'AWS::Partition': 'aws',
  'AWS::Region': 'us-east-1',
  'AWS::AccountId': '123456789012',
  'AWS::URLSuffix': 'amazonaws.com',
};

/** Works out the intrinsic functions that the stack uses. `made` has each resource's `Ref` and attributes; any other stands for itself. */
export function resolved(value, made) {
  const again = (part) => resolved(part, made);
  if (Array.isArray(value)) return value.map(again);
  if (value === null || typeof value !== 'object') return value;
  if (value.Ref) return PSEUDO[value.Ref] ?? made[value.Ref]?.Ref ?? value.Ref;
  if (value['Fn::Join']) return again(value['Fn::Join'][1]).join(value['Fn::Join'][0]);
  if (!value['Fn::GetAtt'])
    return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, again(part)]));
  const [id, attribute] = value['Fn::GetAtt'];
  return made[id]?.[attribute] ?? `arn:aws:other:us-east-1:123456789012:${id}`;
}
