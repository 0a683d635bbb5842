import { CloudFormationClient, DescribeStacksCommand } from '@aws-sdk/client-cloudformation';
import {
  GetAccountSettingsCommand,
  GetFunctionConfigurationCommand,
  LambdaClient,
} from '@aws-sdk/client-lambda';
import { z } from 'zod';
import type { Environment } from '../../environment.ts';
import { Fault, messageOf } from '../../fault.ts';
import { type AwsPlatform, openAwsPlatform } from '../aws-platform.ts';

const Outputs = z.object({
  ApiUrl: z.string(),
  HeartbeatFunction: z.string(),
  ChatDeadLetters: z.string(),
  BackgroundDeadLetters: z.string(),
  UserPoolId: z.string().optional(),
  UserPoolClientId: z.string().optional(),
  OwnFeatures: z.string().optional(),
});

/** A deployed tenant, as the operator's own AWS credentials reach it. */
export interface Deployment {
  outputs: z.infer<typeof Outputs>;
  variables: Environment;
  platform: AwsPlatform;
  /** How many functions the account may run at once in this region, beside those that are reserved. */
  concurrencyQuota(): Promise<number | undefined>;
}

export async function openDeployment(StackName: string): Promise<Deployment> {
  const { Stacks: [stack] = [] } = await new CloudFormationClient()
    .send(new DescribeStacksCommand({ StackName }))
    .catch((cause: unknown) => {
      throw new Fault(
        'not_found',
        `The stack ${StackName} cannot be read. Check AWS_PROFILE and AWS_REGION. ${messageOf(cause)}`,
        { cause },
      );
    });

  const outputs = Outputs.safeParse(
    Object.fromEntries(stack?.Outputs?.map(({ OutputKey, OutputValue }) => [OutputKey, OutputValue]) ?? []),
  ).data;
  if (!outputs)
    throw new Fault('not_found', `${StackName} lacks the outputs of this version. Deploy it again.`);

  const settings = await new LambdaClient().send(
    new GetFunctionConfigurationCommand({ FunctionName: outputs.HeartbeatFunction }),
  );
  const variables = settings.Environment?.Variables ?? {};
  // The profile is a folder in the functions' bundles.
  return {
    outputs,
    variables,
    concurrencyQuota,
    platform: openAwsPlatform({ ...variables, WAKEFUL_PROFILE: undefined }, () => undefined),
  };
}

async function concurrencyQuota(): Promise<number | undefined> {
  return (await new LambdaClient().send(new GetAccountSettingsCommand())).AccountLimit
    ?.UnreservedConcurrentExecutions;
}
