import { Duration } from 'aws-cdk-lib';
import { EndpointType, LambdaIntegration, ResponseTransferMode, RestApi } from 'aws-cdk-lib/aws-apigateway';
import { Construct } from 'constructs';
import { type Backend, bundledFunction } from './bundled-function.ts';

const STREAM_TIMEOUT = Duration.minutes(3);

/** The REST API. A run's events and memory search each have a function of their own, and `api` serves the rest. */
export class Api extends Construct {
  readonly url: string;

  constructor(scope: Construct, id: string, { storage, variables, grantWork }: Backend) {
    super(scope, id);

    const api = bundledFunction(this, 'Api', {
      entry: 'api',
      timeout: Duration.seconds(29),
      memoryMb: 1024,
      variables,
    });
    grantWork(api);
    storage.dataKey.grantRead(api);
    const stream = bundledFunction(this, 'Stream', {
      entry: 'stream',
      timeout: STREAM_TIMEOUT,
      memoryMb: 256,
      variables,
    });
    storage.grantRead(stream);

    const buffered = new LambdaIntegration(api, { allowTestInvoke: false });
    const gateway = new RestApi(this, 'Gateway', {
      restApiName: this.node.path.replaceAll('/', '-'),
      // An edge endpoint cuts a stream after 30 idle seconds.
      endpointTypes: [EndpointType.REGIONAL],
      // Files are raw bytes, whatever type the client gives them.
      binaryMediaTypes: ['*/*'],
      cloudWatchRole: false,
      deployOptions: { stageName: 'api', throttlingRateLimit: 500, throttlingBurstLimit: 1000 },
    });

    const search = bundledFunction(this, 'Search', {
      entry: 'search',
      timeout: Duration.seconds(29),
      memoryMb: 1536,
      searches: true,
      variables,
    });
    storage.grantReadWrite(search);

    const streaming = {
      responseTransferMode: ResponseTransferMode.STREAM,
      timeout: STREAM_TIMEOUT,
      allowTestInvoke: false,
    };
    gateway.root
      .resourceForPath('v1/runs/{id}/events')
      .addMethod('GET', new LambdaIntegration(stream, streaming));
    for (const path of ['search', 'status']) {
      const integration = new LambdaIntegration(search, { allowTestInvoke: false });
      gateway.root.resourceForPath(`v1/agents/{agent}/memory/${path}`).addMethod('GET', integration);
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
      const resource = gateway.root.resourceForPath(path);
      resource.addMethod('ANY', buffered);
      // API Gateway allows one variable part among siblings.
      if (!/^v1\/(runs|agents)$/.test(path)) resource.addResource('{proxy+}').addMethod('ANY', buffered);
    }

    this.url = gateway.url;
  }
}
