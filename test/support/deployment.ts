import { fork } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { CreateSecretCommand, SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { inject, onTestFinished } from 'vitest';
import { createResources, SqsPoller } from './aws-resources.ts';
import { clientOf } from './client.ts';
import { startBedrock } from './embedders.ts';
import { tempFolder } from './folders.ts';
import { startIssuer } from './issuer.ts';
import { countingProxy } from './loopback.ts';
import { API_KEY } from './model-server.ts';
import { startModel } from './scripts.ts';

/** The synthesized bundles on moto, each in a process of its own with the variables that the template gives it. */
export async function deploy({ resources, functions }, settings = {}) {
  const [model, issuer] = [await startModel(), await startIssuer()];
  const [bedrock, s3] = [await startBedrock(), await countingProxy(inject('moto'))];
  const made = await createResources(resources('DynamoDB::Table')[0].Properties);
  const secret = await new SecretsManagerClient().send(
    new CreateSecretCommand({ Name: randomUUID(), SecretString: API_KEY }),
  );
  const values = {
    ...made,
    WAKEFUL_OIDC_ISSUER: issuer.url,
    WAKEFUL_OIDC_AUDIENCE: 'app',
    WAKEFUL_ANTHROPIC_KEY_SECRET: secret.ARN,
    WAKEFUL_DATA_KEY_SECRET: secret.ARN,
  };
  const loopback = {
    ...Object.fromEntries(
      Object.entries(process.env).filter(([name]) => /^AWS_(ACCESS|SECRET|REGION|EC2|SDK)/.test(name)),
    ),
    TMPDIR: tempFolder(),
    AWS_ENDPOINT_URL: inject('moto'),
    AWS_ENDPOINT_URL_S3: s3.url,
    AWS_ENDPOINT_URL_BEDROCK_RUNTIME: bedrock.url,
    ANTHROPIC_BASE_URL: model.url,
  };
  const lambdas = {};
  for (const [name, { file, Timeout, Environment }] of Object.entries(functions)) {
    const variables = Object.entries(Environment.Variables).map(([key, value]) => [
      key,
      values[key] ?? value,
    ]);
    lambdas[name] = host(file, Timeout, {
      ...Object.fromEntries(variables),
      WAKEFUL_RATE_LIMIT: '100000',
      ...settings,
      ...loopback,
    });
  }
  const poller = new SqsPoller(made, lambdas.turn.invoke, lambdas.indexer.invoke);
  const fetcher = (path, init) => throughGateway(lambdas, path, init);
  const user = async (sub) => clientOf(fetcher, await issuer.token({ sub }));
  return { model, bedrock, s3, lambdas, poller, user, fetcher, variables: made };
}

function assertPayload(payload) {
  if (Buffer.byteLength(JSON.stringify(payload)) > 6 * 1024 * 1024)
    throw new Error("It is over Lambda's payload limit.");
  return payload;
}

function host(file, timeoutSeconds, env) {
  const waiting = new Map();
  let child;
  const start = () => {
    const started = fork('test/support/lambda-host.mjs', [file], {
      env,
      execArgv: [],
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    });
    started.on('message', ({ id, result, error }) =>
      error ? waiting.get(id).reject(new Error(error)) : waiting.get(id).resolve(result),
    );
    return started;
  };
  /** The next invocation is a cold start. */
  const recycle = () => {
    child?.kill('SIGKILL');
    child = undefined;
  };
  onTestFinished(recycle);
  const invoke = (event) =>
    new Promise((resolve, reject) => {
      const id = randomUUID();
      assertPayload(event);
      waiting.set(id, { resolve, reject });
      child ??= start();
      child.send({ id, event, timeoutMs: timeoutSeconds * 1000 });
    });
  return { invoke, recycle };
}

async function throughGateway({ api, stream, search }, target, init) {
  const event = restEvent(target, init);
  if (event.httpMethod === 'GET' && /^\/v1\/runs\/[^/]+\/events$/.test(event.path)) {
    const output = Buffer.from(await stream.invoke(event), 'base64');
    const split = output.indexOf(Buffer.alloc(8));
    const { statusCode, headers } = JSON.parse(output.subarray(0, split).toString());
    return new Response(output.subarray(split + 8), { status: statusCode, headers });
  }
  const buffered = /\/memory\/(search|status)$/.test(event.path) ? search : api;
  const { statusCode, multiValueHeaders, body, isBase64Encoded } = assertPayload(
    await buffered.invoke(event),
  );
  const bytes = statusCode === 204 ? null : Buffer.from(body, isBase64Encoded ? 'base64' : 'utf8');
  return new Response(bytes, { status: statusCode, headers: multiValueHeaders });
}

/** A REST API's proxy event. Its path is still percent-encoded, and its body is base64 as every type is binary. */
function restEvent(target, { method = 'GET', headers = {}, body } = {}) {
  const [path, search] = target.split('?');
  const query = search ? Object.fromEntries(new URLSearchParams(search)) : null;
  const domainName = 'abcdef1234.execute-api.us-east-1.amazonaws.com';
  const all = { Host: domainName, 'X-Forwarded-Proto': 'https', ...headers };
  const multi = (values) =>
    values && Object.fromEntries(Object.entries(values).map(([key, value]) => [key, [value]]));
  return {
    resource: '/{proxy+}',
    path,
    httpMethod: method,
    headers: all,
    multiValueHeaders: multi(all),
    queryStringParameters: query,
    multiValueQueryStringParameters: multi(query),
    pathParameters: { proxy: path.slice(1) },
    stageVariables: null,
    requestContext: {
      accountId: '123456789012',
      apiId: 'abcdef1234',
      domainName,
      httpMethod: method,
      identity: { sourceIp: '192.0.2.1' },
      path: `/api${path}`,
      protocol: 'HTTP/1.1',
      requestId: randomUUID(),
      requestTimeEpoch: Date.now(),
      resourcePath: '/{proxy+}',
      stage: 'api',
    },
    body: body === undefined ? null : Buffer.from(body).toString('base64'),
    isBase64Encoded: body !== undefined,
  };
}
