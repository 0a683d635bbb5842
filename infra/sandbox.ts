import { fileURLToPath } from 'node:url';
import { AssetHashType, DockerImage, Names, RemovalPolicy, Stack } from 'aws-cdk-lib';
import { PolicyStatement, Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import { CfnMicrovmImage } from 'aws-cdk-lib/aws-lambda';
import { LogGroup, RetentionDays } from 'aws-cdk-lib/aws-logs';
import { Asset } from 'aws-cdk-lib/aws-s3-assets';
import { Construct } from 'constructs';
import type { Environment } from '../lib/platform/environment.ts';
import { DOOR_PORT } from '../lib/platform/sandbox/door-protocol.ts';
import { readSandboxSettings } from '../lib/platform/sandbox/settings.ts';
import { ClosedNetwork } from './closed-network.ts';
import { writeImageSource } from './sandbox-image.ts';
import type { SandboxSettings } from './tenant-settings.ts';

const HOOKS: CfnMicrovmImage.HooksProperty = {
  port: DOOR_PORT,
  microvmImageHooks: {
    ready: 'ENABLED',
    readyTimeoutInSeconds: 120,
    validate: 'ENABLED',
    validateTimeoutInSeconds: 120,
  },
  microvmHooks: { run: 'ENABLED', runTimeoutInSeconds: 30, suspend: 'ENABLED', suspendTimeoutInSeconds: 10 },
};

/** The image of the MicroVMs in which programs run, and their network. The workers start the machines. */
export class Sandbox extends Construct {
  readonly variables: Record<string, string>;

  constructor(scope: Construct, id: string, settings: SandboxSettings, variables: Environment) {
    super(scope, id);
    const { partition, region } = Stack.of(this);
    const managed = (resource: string) => `arn:${partition}:lambda:${region}:aws:${resource}`;
    const source = this.#source();
    const logs = new LogGroup(this, 'BuildLogs', {
      retention: RetentionDays.ONE_MONTH,
      removalPolicy: RemovalPolicy.DESTROY,
    });
    const role = this.#buildRole(source, logs);
    const image = new CfnMicrovmImage(this, 'Image', {
      name: Names.uniqueResourceName(this, { maxLength: 64, separator: '-', allowedSpecialCharacters: '-' }),
      description: "Wakeful's sandbox",
      baseImageArn: managed('microvm-image:al2023-1'),
      baseImageVersion: settings.baseImageVersion,
      buildRoleArn: role.roleArn,
      codeArtifact: { uri: source.s3ObjectUrl },
      cpuConfigurations: [{ architecture: 'ARM_64' }],
      resources: [{ minimumMemoryInMiB: settings.memoryMb }],
      // Bubblewrap makes namespaces and mounts, which the default capabilities forbid.
      additionalOsCapabilities: ['ALL'],
      // The build downloads packages, so it keeps the default network. Each machine is started in the closed one.
      egressNetworkConnectors: [],
      environmentVariables: [
        { key: 'WAKEFUL_SANDBOX_DISK_MB', value: String(readSandboxSettings(variables).diskMb) },
      ],
      hooks: HOOKS,
      logging: { cloudWatch: { logGroup: logs.logGroupName } },
    });
    image.node.addDependency(role.node.findChild('DefaultPolicy'));

    this.variables = {
      WAKEFUL_MICROVM_IMAGE: image.attrImageArn,
      WAKEFUL_MICROVM_IMAGE_VERSION: image.attrLatestActiveImageVersion,
      WAKEFUL_MICROVM_INGRESS: managed('network-connector:aws-network-connector:HTTP_INGRESS'),
      WAKEFUL_MICROVM_EGRESS: new ClosedNetwork(this, 'Network').connectorArn,
    };
  }

  /** Lambda builds the image from this zip, so the machine that deploys needs no Docker. */
  #source(): Asset {
    const tryBundle = (folder: string) => {
      writeImageSource(folder);
      return true;
    };
    return new Asset(this, 'Source', {
      path: fileURLToPath(new URL('../lib/platform/sandbox', import.meta.url)),
      assetHashType: AssetHashType.OUTPUT,
      bundling: { image: DockerImage.fromRegistry('unused'), local: { tryBundle } },
    });
  }

  /** Only the build has this role. A machine that runs programs has none. */
  #buildRole(source: Asset, logs: LogGroup): Role {
    const conditions = { StringEquals: { 'aws:SourceAccount': Stack.of(this).account } };
    const assumedBy = new ServicePrincipal('lambda.amazonaws.com', { conditions }).withSessionTags();
    const role = new Role(this, 'BuildRole', { assumedBy });
    const zip = source.bucket.arnForObjects(source.s3ObjectKey);
    role.addToPolicy(new PolicyStatement({ actions: ['s3:GetObject'], resources: [zip] }));
    logs.grant(role, 'logs:CreateLogGroup', 'logs:CreateLogStream', 'logs:PutLogEvents');
    return role;
  }
}
