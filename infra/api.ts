import { Duration, Stack, Validations } from 'aws-cdk-lib';
import {
  EndpointType,
  LambdaIntegration,
  ResponseTransferMode,
  RestApi,
  SecurityPolicy,
} from 'aws-cdk-lib/aws-apigateway';
import { Certificate } from 'aws-cdk-lib/aws-certificatemanager';
import { Construct } from 'constructs';
import { type Backend, bundledFunction, type Functions } from './bundled-function.ts';

const STAGE = 'api';
const STREAM_TIMEOUT = Duration.minutes(3);
const CHAT_TIMEOUT = Duration.minutes(5);
const BUFFERED_TIMEOUT = Duration.seconds(29);

const ACKNOWLEDGED = {
  APIG1:
    "Access logs need a role that every tenant of the account would share, and would hold the names of users' files.",
  APIG2: 'The functions validate every request against the OpenAPI schemas.',
  APIG3: 'A web ACL is billed by the month. The stage is throttled, and each user has a rate limit.',
  APIG4:
    'The functions verify each token themselves, whoever its issuer is. A few routes are public by design.',
  APIG6: 'Execution logs need that shared role too. The functions log each failure.',
  COG4: 'The functions verify the tokens, and the issuer need not be Cognito.',
};

/** The REST API. A run's events, chat completions and memory search each have a function of their own, and `api` serves the rest. */
export class Api extends Construct {
  readonly url: string;
  /** What the tenant's own domain must be a CNAME of. */
  readonly domainTarget: string | undefined;
  readonly gateway: RestApi;
  readonly functions: Pick<Functions, 'api' | 'stream' | 'chat' | 'search'>;

  constructor(scope: Construct, id: string, { variables, settings: { requestsASecond, domain } }: Backend) {
    super(scope, id);
    const made = (name: string, timeout: Duration, memoryMb: number, searches = false) =>
      bundledFunction(this, name, { entry: name.toLowerCase(), timeout, memoryMb, searches, variables });
    this.functions = {
      api: made('Api', BUFFERED_TIMEOUT, 1024),
      stream: made('Stream', STREAM_TIMEOUT, 256),
      chat: made('Chat', CHAT_TIMEOUT, 512),
      search: made('Search', BUFFERED_TIMEOUT, 1536, true),
    };
    this.gateway = new RestApi(this, 'Gateway', {
      restApiName: this.node.path.replaceAll('/', '-'),
      // An edge endpoint cuts a stream after 30 idle seconds.
      endpointTypes: [EndpointType.REGIONAL],
      // Files are raw bytes, whatever type the client gives them.
      binaryMediaTypes: ['*/*'],
      cloudWatchRole: false,
      deployOptions: {
        stageName: STAGE,
        tracingEnabled: true,
        throttlingRateLimit: requestsASecond,
        throttlingBurstLimit: Math.min(5000, 2 * requestsASecond),
      },
      domainName: domain && {
        domainName: domain.name,
        certificate: Certificate.fromCertificateArn(this, 'Certificate', domain.certificateArn),
        securityPolicy: SecurityPolicy.TLS_1_2,
      },
    });
    this.#addRoutes();
    for (const [rule, reason] of Object.entries(ACKNOWLEDGED))
      Validations.of(this.gateway).acknowledge({ id: `AwsSolutions-${rule}`, reason });
    // Not by way of the stage, which depends on the functions. They depend on the sign-in, and that on this.
    const { region, urlSuffix } = Stack.of(this);
    this.url = `https://${domain?.name ?? `${this.gateway.restApiId}.execute-api.${region}.${urlSuffix}/${STAGE}`}/`;
    this.domainTarget = this.gateway.domainName?.domainNameAliasDomainName;
  }

  #addRoutes(): void {
    const { api, stream, chat, search } = this.functions;
    const at = (path: string) => this.gateway.root.resourceForPath(path);
    const buffered = new LambdaIntegration(api, { allowTestInvoke: false });
    const streaming = {
      responseTransferMode: ResponseTransferMode.STREAM,
      timeout: STREAM_TIMEOUT,
      allowTestInvoke: false,
    };
    const own = {
      'POST v1/chat/completions': new LambdaIntegration(chat, { ...streaming, timeout: CHAT_TIMEOUT }),
      'GET v1/runs/{id}/events': new LambdaIntegration(stream, streaming),
      'GET v1/agents/{agent}/memory/search': new LambdaIntegration(search, { allowTestInvoke: false }),
      'GET v1/agents/{agent}/memory/status': new LambdaIntegration(search, { allowTestInvoke: false }),
    };
    for (const [route, integration] of Object.entries(own)) {
      const [method = '', path = ''] = route.split(' ');
      at(path).addMethod(method, integration);
      // A browser's preflight among them.
      at(path).addMethod('ANY', buffered);
    }
    // Each resource on the way to those is given the other routes too, so that none is hidden.
    for (const path of [
      '',
      'v1',
      'v1/runs',
      'v1/runs/{id}',
      'v1/agents',
      'v1/agents/{agent}',
      'v1/agents/{agent}/memory',
    ]) {
      at(path).addMethod('ANY', buffered);
      // API Gateway allows one variable part among siblings.
      if (!/^v1\/(runs|agents)$/.test(path)) at(path).addResource('{proxy+}').addMethod('ANY', buffered);
    }
  }
}
