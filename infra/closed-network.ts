import { Fn, Stack, Validations } from 'aws-cdk-lib';
import { CfnSecurityGroup, CfnSubnet, CfnVPC } from 'aws-cdk-lib/aws-ec2';
import { CompositePrincipal, PolicyStatement, Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import { CfnNetworkConnector } from 'aws-cdk-lib/aws-lambda';
import { Construct } from 'constructs';

const OPERATOR = 'network-connectors.lambda.amazonaws.com';

/**
 * An egress connector that leads nowhere: a VPC with no gateway and no DNS. A MicroVM with no connector has the
 * whole internet. The VPC is of plain resources, because CDK's own would look up the account's zones.
 */
export class ClosedNetwork extends Construct {
  readonly connectorArn: string;

  constructor(scope: Construct, id: string) {
    super(scope, id);
    // Amazon's resolver answers for outside names whatever the routes and the security group say.
    const vpc = new CfnVPC(this, 'Vpc', {
      cidrBlock: '10.0.0.0/16',
      enableDnsSupport: false,
      enableDnsHostnames: false,
    });
    Validations.of(vpc).acknowledge({
      id: 'AwsSolutions-VPC7',
      reason: 'Nothing in this VPC may send or receive, so there are no flows to log.',
    });
    const subnets = [0, 1].map(
      (zone) =>
        new CfnSubnet(this, `Subnet${zone}`, {
          vpcId: vpc.ref,
          cidrBlock: `10.0.${zone * 128}.0/17`,
          availabilityZone: Fn.select(zone, Fn.getAzs()),
        }),
    );
    const group = new CfnSecurityGroup(this, 'NoTraffic', {
      vpcId: vpc.ref,
      groupDescription: 'Allows nothing in or out',
      // A group with no egress rule is given one that allows everything, so it has one that matches nothing.
      securityGroupEgress: [{ ipProtocol: '-1', cidrIp: '127.0.0.1/32' }],
    });

    const role = this.#operatorRole([
      ...subnets.map(({ ref }) => `subnet/${ref}`),
      `security-group/${group.attrGroupId}`,
    ]);
    const connector = new CfnNetworkConnector(this, 'Connector', {
      operatorRole: role.roleArn,
      configuration: {
        vpcEgressConfiguration: {
          associatedComputeResourceTypes: ['MicroVm'],
          networkProtocol: 'IPv4',
          subnetIds: subnets.map(({ ref }) => ref),
          securityGroupIds: [group.attrGroupId],
        },
      },
    });
    connector.node.addDependency(role.node.findChild('DefaultPolicy'));
    this.connectorArn = connector.attrArn;
  }

  /** Lambda makes the connector's network interfaces with this role. No machine can assume it. */
  #operatorRole(places: string[]): Role {
    const { partition, region, account } = Stack.of(this);
    const arn = (resource: string) => `arn:${partition}:ec2:${region}:${account}:${resource}`;
    const interfaces = arn('network-interface/*');
    // AWS's guide names the first of these, and its Terraform provider the second.
    const lambda = ['lambda.amazonaws.com', OPERATOR].map((name) => new ServicePrincipal(name));
    const role = new Role(this, 'OperatorRole', { assumedBy: new CompositePrincipal(...lambda) });
    role.addToPolicy(
      new PolicyStatement({
        actions: ['ec2:CreateNetworkInterface'],
        resources: [interfaces, ...places.map(arn)],
      }),
    );
    role.addToPolicy(
      new PolicyStatement({
        actions: ['ec2:CreateTags'],
        resources: [interfaces],
        conditions: { StringEquals: { 'ec2:ManagedResourceOperator': OPERATOR } },
      }),
    );
    Validations.of(role).acknowledge({
      id: 'AwsSolutions-IAM5',
      reason: 'A network interface has no id until it is made. It can be made only in these subnets.',
    });
    return role;
  }
}
