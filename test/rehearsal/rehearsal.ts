import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { openIssuer } from '../support/issuer-server.ts';
import { listen } from '../support/listen.ts';
import { takeTimers } from '../support/scheduler.ts';
import { SqsPoller } from '../support/sqs-poller.ts';
import { gateway } from './gateway.ts';
import { grantsOf } from './iam.ts';
import { lambda } from './lambdas.ts';
import { Microvms } from './microvms.ts';
import { makeResources } from './resources.ts';
import { startServices } from './services.ts';
import { standIns } from './stand-ins.ts';
import { resolved } from './template.ts';

/** Keeps the SDK from looking for an account. */
export const offline = (endpoint, key = 'testing') => ({
  AWS_ENDPOINT_URL: endpoint,
  AWS_ACCESS_KEY_ID: key,
  AWS_SECRET_ACCESS_KEY: 'testing',
  AWS_REGION: 'us-east-1',
  AWS_EC2_METADATA_DISABLED: 'true',
  AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
});

/**
 * A synthesized stack, running: its resources on moto, and each bundle in processes of its own. With `clock` the functions
 * have simulated time. Unless `polling`, the queues are worked only during `idle`.
 */
export async function rehearse(assembly, { moto, model, settings = {}, clock, polling = true }) {
  Object.assign(process.env, offline(moto));
  const [made, issuer] = [await makeResources(assembly), await openIssuer()];
  for (const { id } of assembly.resources('Cognito::UserPool')) made[id].ProviderURL = issuer.url;
  const variablesOf = (name) => ({
    ...resolved(assembly.functions[name].Environment.Variables, made),
    WAKEFUL_OIDC_ISSUER: issuer.url,
    ...settings,
  });
  const stack = {
    variables: variablesOf('heartbeat'),
    grants: grantsOf(assembly, made),
    logs: [],
    invocations: [],
    embedded: [],
    transcriptions: new Map(),
    requests: 0,
  };
  const TMPDIR = mkdtempSync(join(tmpdir(), 'wakeful-rehearsal-'));
  const microvms = new Microvms(assembly.image, () => clock?.now() ?? Date.now(), TMPDIR);
  const onCall = ({ operation }) => polling && operation === 'SendMessage' && poller.look();
  const services = await startServices({
    moto,
    grants: stack.grants,
    standIns: standIns({ stack, issuer, model, embedded: stack.embedded, microvms }),
    onCall,
  });

  const endpoints = {
    TMPDIR,
    AWS_ENDPOINT_URL_BEDROCK_RUNTIME: services.http2Url,
    ANTHROPIC_BEDROCK_BASE_URL: services.url,
    ANTHROPIC_BASE_URL: model.url,
  };
  const hosted = Object.entries(assembly.functions).map(([name, properties]) => [
    name,
    lambda(properties, {
      env: { ...variablesOf(name), ...offline(services.url, name), ...endpoints },
      now: () => clock?.now(),
      onLog: (line) => stack.logs.push({ function: name, ...line }),
      onEnd: (times) => stack.invocations.push({ function: name, ...times }),
    }),
  ]);
  const lambdas = Object.fromEntries(hosted);
  const sources = assembly
    .resources('Lambda::EventSourceMapping')
    .map(({ Properties: { EventSourceArn, FunctionName } }) => [
      made[EventSourceArn['Fn::GetAtt'][0]].Ref,
      hosted.find(([name]) => assembly.functions[name].id === FunctionName.Ref)[1].invoke,
    ]);
  const poller = new SqsPoller(new Map(sources));
  const fetcher = gateway(assembly, lambdas, () => stack.requests++);
  const front = await listen(fetcher);
  const outputs = Object.entries(assembly.template.Outputs).map(([name, { Value }]) => [
    name,
    resolved(Value, made),
  ]);
  stack.outputs = { ...Object.fromEntries(outputs), ApiUrl: front.url };

  const fireTimers = async () => {
    const timers = await takeTimers(stack.variables, clock?.now() ?? Date.now());
    await Promise.allSettled(timers.map((timer) => lambdas.schedule.invoke(timer)));
  };
  const stopping = new AbortController();
  return Object.assign(stack, {
    ...{ lambdas, poller, services, microvms, fetcher, fireTimers },
    token: (sub) => issuer.token({ sub, client_id: stack.variables.WAKEFUL_OIDC_AUDIENCE }),
    /** For `wakeful admin` and `wakeful smoke`. */
    operatorEnv: offline(services.url),

    /** Does what Scheduler and the visibility timeout would, in real time. */
    async keepTime(sweepEveryMs = 60_000) {
      for (let swept = Number.NEGATIVE_INFINITY; !stopping.signal.aborted; await sleep(1000)) {
        await fireTimers().catch(() => undefined);
        await microvms.age();
        if (performance.now() - swept < sweepEveryMs || stopping.signal.aborted) continue;
        swept = performance.now();
        await lambdas.heartbeat.invoke({}).catch(() => undefined);
        await poller.releaseFailed().then(() => poller.look());
      }
    },

    stop() {
      stopping.abort();
      poller.stop();
      for (const one of Object.values(lambdas)) one.close();
      for (const server of [front, services, issuer, microvms]) server.stop();
      rmSync(TMPDIR, { recursive: true, force: true, maxRetries: 5 });
    },
  });
}
