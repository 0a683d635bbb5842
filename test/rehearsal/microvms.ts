import { isDeepStrictEqual } from 'node:util';
import {
  CreateMicrovmAuthToken$,
  GetMicrovm$,
  RunMicrovm$,
  TerminateMicrovm$,
} from '@aws-sdk/client-lambda-microvms';
import { Microvm } from './microvm.ts';
import { operationOf, problemsWith } from './sdk-schemas.ts';

const OPERATIONS = [RunMicrovm$, GetMicrovm$, CreateMicrovmAuthToken$, TerminateMicrovm$];

export const IMAGE_ARN = 'arn:aws:lambda:us-east-1:123456789012:microvm-image:sandbox';
export const CONNECTOR_ARN = 'arn:aws:lambda:us-east-1:123456789012:network-connector:nc-closed';
const INGRESS = /^arn:aws:lambda:us-east-1:aws:network-connector:aws-network-connector:(HTTP|ALL)_INGRESS$/;
const INTERNET = 'arn:aws:lambda:us-east-1:aws:network-connector:aws-network-connector:INTERNET_EGRESS';

/** Lambda's two APIs sign alike, so a call to this one is told by its path. */
export const microvmOperation = (call) =>
  call.service === 'lambda' ? operationOf(OPERATIONS, call) : undefined;

const STATUS = { Validation: 400, ServiceQuotaExceeded: 402, ResourceNotFound: 404, Conflict: 409 };
const refuse = (kind, message) => {
  throw Object.assign(new Error(message), { kind });
};

/** Stands in for the MicroVM API. Each request and each answer must fit the SDK's schemas, or it is noted in `wrong`. */
export class Microvms {
  /** Every machine that was started, in order. */
  all = [];
  wrong = [];
  /** A test may name an error for `RunMicrovm`, give new doors other variables, or give new machines the internet. */
  refusal;
  environment = {};
  opensInternet = false;
  #starts = new Map();

  constructor(image, now, TMPDIR) {
    Object.assign(this, { image, now, TMPDIR });
  }

  async answer(call) {
    const { name, input, request, response } = microvmOperation(call);
    try {
      await this.age();
      this.#expectNone(problemsWith(input, request, name));
      const output = await this[name](input);
      this.#expectNone(problemsWith(output, response, `The answer to ${name}`));
      return { status: 200, headers: { 'content-type': 'application/json' }, body: JSON.stringify(output) };
    } catch ({ kind = 'InternalServer', message }) {
      const headers = { 'content-type': 'application/json', 'x-amzn-errortype': `${kind}Exception` };
      return { status: STATUS[kind] ?? 500, headers, body: JSON.stringify({ message }) };
    }
  }

  async RunMicrovm(input) {
    const { imageIdentifier, imageVersion, clientToken, idlePolicy, ingressNetworkConnectors = [] } = input;
    this.#require({
      'The image is unknown.': imageIdentifier === IMAGE_ARN && /^\d+\.\d+$/.test(imageVersion),
      'An ingress connector is unknown.': ingressNetworkConnectors.every((arn) => INGRESS.test(arn)),
      'A machine must be in the closed network.': isDeepStrictEqual(input.egressNetworkConnectors, [
        CONNECTOR_ARN,
      ]),
      'A machine must have no role.': input.executionRoleArn === undefined,
      'A machine is idle for at least 60 seconds.': idlePolicy?.maxIdleDurationSeconds >= 60,
      'A machine lives for at most 8 hours.': input.maximumDurationInSeconds <= 28_800,
      'A token has at most 128 characters.': clientToken.length <= 128,
    });
    if (this.refusal) refuse(this.refusal, `${IMAGE_ARN} cannot be run.`);

    if (!this.#starts.has(clientToken)) {
      const machine = new Microvm(this.image, input, this.now);
      this.all.push(machine);
      this.#starts.set(clientToken, machine.start({ TMPDIR: this.TMPDIR, ...this.environment }));
    }
    const machine = await this.#starts.get(clientToken);
    if (!isDeepStrictEqual(machine.input, input))
      refuse('Conflict', 'The token was used for another request.');
    return this.GetMicrovm({ microvmIdentifier: machine.id });
  }

  GetMicrovm({ microvmIdentifier }) {
    const { id, state, stateReason, endpoint, startedAt, input } = this.#find(microvmIdentifier);
    const { imageIdentifier, clientToken: _, logging: __, ...echoed } = input;
    return {
      ...{ ...echoed, microvmId: id, state, stateReason, endpoint },
      ...{ imageArn: imageIdentifier, startedAt: startedAt / 1000 },
      ...(this.opensInternet && { egressNetworkConnectors: [CONNECTOR_ARN, INTERNET] }),
    };
  }

  CreateMicrovmAuthToken(input) {
    this.#require({
      'A token lasts 1 to 60 minutes.': input.expirationInMinutes >= 1 && input.expirationInMinutes <= 60,
      'A token is for at least one port.': input.allowedPorts.length > 0,
    });
    return { authToken: { 'X-aws-proxy-auth': this.#find(input.microvmIdentifier).issueToken(input) } };
  }

  TerminateMicrovm({ microvmIdentifier }) {
    this.#find(microvmIdentifier).terminate('It was terminated.');
    return {};
  }

  /** Suspends and ends the machines whose time has come. A test calls it after moving the clock. */
  async age() {
    await Promise.all(this.all.map((machine) => machine.age()));
  }

  states = () => this.all.map(({ state }) => state);

  stop() {
    for (const machine of this.all) machine.close();
  }

  #find(id) {
    return this.all.find((machine) => machine.id === id) ?? refuse('ResourceNotFound', `There is no ${id}.`);
  }

  #require(rules) {
    this.#expectNone(Object.keys(rules).filter((rule) => !rules[rule]));
  }

  #expectNone(problems) {
    this.wrong.push(...problems);
    if (problems.length > 0) refuse('Validation', problems.join(' '));
  }
}
