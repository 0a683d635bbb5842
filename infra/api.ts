import { Duration } from 'aws-cdk-lib';
import { EndpointType, LambdaIntegration, ResponseTransferMode, RestApi } from 'aws-cdk-lib/aws-apigateway';
import { Construct } from 'constructs';
import { type Backend, bundledFunction } from './bundled-function.ts';

const STREAM_TIMEOUT = Duration.minutes(3);

/** The REST API. A run's events are streamed by a function of their own; every other route is buffered. */
export class Api extends Construct {
  readonly url: string;

  constructor(scope: Construct, id: string, { storage, variables }: Backend) {
    super(scope, id);

    const api = bundledFunction(this, 'Api', {
      entry: 'api',
      timeout: Duration.seconds(29),
      memoryMb: 1024,
      variables,
    });
    storage.grantReadWrite(api);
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

    // Each resource on the way to the streamed one is given the buffered routes too, so that none is hidden.
    let resource = gateway.root;
    for (const part of ['v1', 'runs', '{id}']) {
      // API Gateway allows one variable part among siblings.
      if (!part.startsWith('{')) resource.addResource('{proxy+}').addMethod('ANY', buffered);
      resource.addMethod('ANY', buffered);
      resource = resource.addResource(part);
    }
    resource.addMethod('ANY', buffered);
    resource.addResource('{proxy+}').addMethod('ANY', buffered);
    const streaming = {
      responseTransferMode: ResponseTransferMode.STREAM,
      timeout: STREAM_TIMEOUT,
      allowTestInvoke: false,
    };
    resource.addResource('events').addMethod('GET', new LambdaIntegration(stream, streaming));

    this.url = gateway.url;
  }
}
