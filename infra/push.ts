import { type IGrantable, PolicyStatement } from 'aws-cdk-lib/aws-iam';

const ACTIONS = [
  'sns:CreatePlatformEndpoint',
  'sns:SetEndpointAttributes',
  'sns:DeleteEndpoint',
  'sns:Publish',
];

/** CloudFormation cannot make an SNS platform application, so the operator gives their ARNs as variables. */
export function grantPush({ grantPrincipal }: IGrantable, variables: Record<string, string>): void {
  const applications = Object.entries(variables).flatMap(([name, arn]) =>
    /^WAKEFUL_PUSH_\w+_ARN$/.test(name) ? arn : [],
  );
  if (applications.length === 0) return;
  const resources = applications.flatMap((arn) => [arn, `${arn.replace(':app/', ':endpoint/')}/*`]);
  grantPrincipal.addToPrincipalPolicy(new PolicyStatement({ actions: ACTIONS, resources }));
}
