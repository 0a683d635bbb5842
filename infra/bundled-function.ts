import { execFileSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { AssetHashType, DockerImage, type Duration, RemovalPolicy, Size, Validations } from 'aws-cdk-lib';
import { Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import { Architecture, Code, Function as LambdaFunction, Runtime, Tracing } from 'aws-cdk-lib/aws-lambda';
import { LogGroup, RetentionDays } from 'aws-cdk-lib/aws-logs';
import type { Construct } from 'constructs';
import { addLance, addSharp, addThreadPool } from './native-packages.ts';
import type { Storage } from './storage.ts';
import type { TenantSettings } from './tenant-settings.ts';

const ROOT = fileURLToPath(new URL('..', import.meta.url));

/** Where a bundle has the operator's profile. */
const PROFILE_FOLDER = 'profile';

export type Functions = Record<
  'api' | 'stream' | 'chat' | 'search' | 'turn' | 'indexer' | 'heartbeat' | 'schedule',
  LambdaFunction
>;

/** What every function is attached to. */
export interface Backend {
  storage: Storage;
  settings: TenantSettings;
  variables: Record<string, string>;
}

export interface BundledFunctionProps {
  /** The name of a file in functions/. */
  entry: string;
  functionName?: string;
  timeout: Duration;
  memoryMb: number;
  /** It carries LanceDB, and keeps copies of indexes on its disk. */
  searches?: boolean;
  variables: Record<string, string>;
}

export function bundledFunction(scope: Construct, id: string, props: BundledFunctionProps): LambdaFunction {
  const { entry, timeout, memoryMb, searches = false } = props;
  const { WAKEFUL_FEATURES: features, WAKEFUL_PROFILE: profile, ...others } = props.variables;
  const own = { features: features?.split(',') ?? [], profile };
  const variables = { ...others, ...(profile && { WAKEFUL_PROFILE: PROFILE_FOLDER }) };
  const logGroup = new LogGroup(scope, `${id}Logs`, {
    retention: RetentionDays.ONE_MONTH,
    removalPolicy: RemovalPolicy.DESTROY,
  });
  // The default role could write to any log group of the account.
  const role = new Role(scope, `${id}Role`, { assumedBy: new ServicePrincipal('lambda.amazonaws.com') });
  logGroup.grantWrite(role);
  const made = new LambdaFunction(scope, id, {
    description: `Wakeful ${entry}`,
    functionName: props.functionName,
    runtime: Runtime.NODEJS_24_X,
    // The binary that a Linux laptop or CI tests is then the one that is deployed.
    architecture: searches || ['api', 'chat'].includes(entry) ? Architecture.X86_64 : Architecture.ARM_64,
    ephemeralStorageSize: searches ? Size.gibibytes(4) : undefined,
    handler: `${entry}.handler`,
    code: bundle(entry, searches, own),
    timeout,
    memorySize: memoryMb,
    environment: variables,
    logGroup,
    role,
    tracing: Tracing.ACTIVE,
  });
  // CDK depends on the role as well as its policy, and cfn-lint calls the first redundant.
  made.node.defaultChild?.node.removeDependency(role);
  made.node.defaultChild?.node.addDependency(role.node.findChild('DefaultPolicy'));
  Validations.of(made).acknowledge({
    id: 'AwsSolutions-L1',
    reason: 'Node 24 is the runtime on which the bundles are tested.',
  });
  return made;
}

/** It needs no install, and what is imported on first use is in files of its own. It carries the AWS SDK, so that the tested version is the one that runs. */
function bundle(
  entry: string,
  searches: boolean,
  { features, profile }: { features: string[]; profile?: string },
): Code {
  const tryBundle = (folder: string) => {
    const program = join(ROOT, 'infra/bundle.js');
    execFileSync(process.execPath, [program, entry, folder, searches ? 'searches' : '', ...features], {
      stdio: 'inherit',
    });
    addThreadPool(folder);
    if (profile)
      cpSync(profile, join(folder, PROFILE_FOLDER), {
        recursive: true,
        dereference: true,
        filter: (path) => path === profile || !basename(path).startsWith('.'),
      });
    if (searches) addLance(folder);
    if (['api', 'chat', 'turn', 'indexer'].includes(entry)) addSharp(folder);
    if (entry === 'api') {
      cpSync(join(ROOT, 'dist/web'), join(folder, 'web'), { recursive: true });
    }
    return true;
  };
  return Code.fromAsset(join(ROOT, 'functions'), {
    assetHashType: AssetHashType.OUTPUT,
    // CDK requires an image, but uses it only if local bundling declines. Its cache tells bundles apart by the command.
    bundling: {
      image: DockerImage.fromRegistry('unused'),
      command: [entry, profile ?? '', ...features],
      local: { tryBundle },
    },
  });
}
