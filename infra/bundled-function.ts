import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { AssetHashType, DockerImage, type Duration, RemovalPolicy } from 'aws-cdk-lib';
import { Architecture, Code, Function as LambdaFunction, Runtime } from 'aws-cdk-lib/aws-lambda';
import { LogGroup, RetentionDays } from 'aws-cdk-lib/aws-logs';
import type { Construct } from 'constructs';
import { buildSync } from 'esbuild';
import type { Storage } from './storage.ts';

const ROOT = fileURLToPath(new URL('..', import.meta.url));

/** What every function is attached to. */
export interface Backend {
  storage: Storage;
  variables: Record<string, string>;
}

export interface BundledFunctionProps {
  /** The name of a file in functions/. */
  entry: string;
  timeout: Duration;
  memoryMb: number;
  variables: Record<string, string>;
}

export function bundledFunction(scope: Construct, id: string, props: BundledFunctionProps): LambdaFunction {
  const { entry, timeout, memoryMb, variables } = props;
  return new LambdaFunction(scope, id, {
    description: `Wakeful ${entry}`,
    runtime: Runtime.NODEJS_24_X,
    architecture: Architecture.ARM_64,
    handler: `${entry}.handler`,
    code: bundle(entry),
    timeout,
    memorySize: memoryMb,
    environment: variables,
    logGroup: new LogGroup(scope, `${id}Logs`, {
      retention: RetentionDays.ONE_MONTH,
      removalPolicy: RemovalPolicy.DESTROY,
    }),
  });
}

/** One file that needs no node_modules. It carries the AWS SDK, so that the tested version is the one that runs. */
function bundle(entry: string): Code {
  const tryBundle = (folder: string) => {
    buildSync({
      absWorkingDir: ROOT,
      entryPoints: [`functions/${entry}.ts`],
      outfile: join(folder, `${entry}.mjs`),
      bundle: true,
      platform: 'node',
      target: 'node20.19',
      format: 'esm',
      mainFields: ['module', 'main'],
      loader: { '.md': 'text' },
      // Names are kept for the sake of stack traces.
      minifyWhitespace: true,
      minifySyntax: true,
      lineLimit: 500,
      banner: {
        js: "import { createRequire as makeRequire } from 'node:module'; const require = makeRequire(import.meta.url);",
      },
    });
    return true;
  };
  return Code.fromAsset(join(ROOT, 'functions'), {
    assetHashType: AssetHashType.OUTPUT,
    // CDK requires an image, but uses it only if local bundling declines. Its cache tells bundles apart by the command.
    bundling: { image: DockerImage.fromRegistry('unused'), command: [entry], local: { tryBundle } },
  });
}
