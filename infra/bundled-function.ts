import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { AssetHashType, DockerImage, type Duration, RemovalPolicy, Size, Stack } from 'aws-cdk-lib';
import { PolicyStatement } from 'aws-cdk-lib/aws-iam';
import { Architecture, Code, Function as LambdaFunction, Runtime } from 'aws-cdk-lib/aws-lambda';
import { LogGroup, RetentionDays } from 'aws-cdk-lib/aws-logs';
import type { Construct } from 'constructs';
import { buildSync } from 'esbuild';
import { DEFAULT_BEDROCK_MODEL } from '../lib/platform/aws/bedrock-embedder.ts';
import { addLanceBinary } from './lance-binary.ts';
import type { Storage } from './storage.ts';

const ROOT = fileURLToPath(new URL('..', import.meta.url));

/** What every function is attached to. */
export interface Backend {
  storage: Storage;
  /** Lets a function write, ring, arm timers and push. */
  grantWork(made: LambdaFunction): void;
  variables: Record<string, string>;
}

export interface BundledFunctionProps {
  /** The name of a file in functions/. */
  entry: string;
  functionName?: string;
  timeout: Duration;
  memoryMb: number;
  /** It carries LanceDB, keeps copies of indexes on its disk, and may call the embedder. */
  searches?: boolean;
  variables: Record<string, string>;
}

export function bundledFunction(scope: Construct, id: string, props: BundledFunctionProps): LambdaFunction {
  const { entry, timeout, memoryMb, variables, searches = false } = props;
  const made = new LambdaFunction(scope, id, {
    description: `Wakeful ${entry}`,
    functionName: props.functionName,
    runtime: Runtime.NODEJS_24_X,
    // The binary that a Linux laptop or CI tests is then the one that is deployed.
    architecture: searches ? Architecture.X86_64 : Architecture.ARM_64,
    ephemeralStorageSize: searches ? Size.gibibytes(4) : undefined,
    handler: `${entry}.handler`,
    code: bundle(entry, searches),
    timeout,
    memorySize: memoryMb,
    environment: variables,
    logGroup: new LogGroup(scope, `${id}Logs`, {
      retention: RetentionDays.ONE_MONTH,
      removalPolicy: RemovalPolicy.DESTROY,
    }),
  });
  if (searches) grantEmbedding(made, variables);
  return made;
}

function grantEmbedding(made: LambdaFunction, variables: Record<string, string>): void {
  const { WAKEFUL_EMBEDDINGS: kind = 'bedrock', WAKEFUL_EMBEDDINGS_KEY_SECRET: secret } = variables;
  const allow = (action: string, arn: string) =>
    made.addToRolePolicy(new PolicyStatement({ actions: [action], resources: [arn] }));
  const model = variables.WAKEFUL_EMBEDDINGS_MODEL ?? DEFAULT_BEDROCK_MODEL;
  const { partition, region } = Stack.of(made);
  if (kind === 'bedrock')
    allow('bedrock:InvokeModel', `arn:${partition}:bedrock:${region}::foundation-model/${model}`);
  if (secret) allow('secretsmanager:GetSecretValue', secret);
}

/** One file that needs no node_modules. It carries the AWS SDK, so that the tested version is the one that runs. */
function bundle(entry: string, searches: boolean): Code {
  const tryBundle = (folder: string) => {
    buildSync({
      absWorkingDir: ROOT,
      entryPoints: [`functions/${entry}.ts`],
      outfile: join(folder, `${entry}.mjs`),
      bundle: true,
      platform: 'node',
      target: 'node20.19',
      format: 'esm',
      external: searches
        ? ['@lancedb/lancedb-*', '*.node', 'openai', '@huggingface/transformers', 'canvas']
        : [
            '@lancedb/lancedb',
            'apache-arrow',
            'chrono-node',
            'just-bash/browser',
            'linkedom',
            'turndown',
            '@mozilla/readability',
            '@aws-sdk/client-bedrock-runtime',
          ],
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
    if (searches) addLanceBinary(ROOT, folder);
    return true;
  };
  return Code.fromAsset(join(ROOT, 'functions'), {
    assetHashType: AssetHashType.OUTPUT,
    // CDK requires an image, but uses it only if local bundling declines. Its cache tells bundles apart by the command.
    bundling: { image: DockerImage.fromRegistry('unused'), command: [entry], local: { tryBundle } },
  });
}
