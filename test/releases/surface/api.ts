import { tempFolder } from '../../support/folders.ts';
import { serving } from '../built.ts';
import { schemaLosses } from './schema-losses.ts';

/** The OpenAPI document of a built checkout. The simulated clock is on, so that its route is listed. */
export async function observeApi(root) {
  const { me, kill } = await serving(root, {
    WAKEFUL_HOME: tempFolder(),
    WAKEFUL_EMBEDDINGS: 'off',
    WAKEFUL_DEV_CLOCK: '2026-03-02T09:00:00Z',
  });
  return me.get('/openapi.json').finally(kill);
}

export function apiLosses(was, now) {
  const documents = { was, now };
  // The client's types take their names from these.
  const names = Object.keys(was.components.schemas).filter((name) => !now.components.schemas[name]);
  const operations = Object.entries(was.paths).flatMap(([path, methods]) =>
    Object.entries(methods).flatMap(([method, operation]) => {
      const [at, current] = [`${method.toUpperCase()} ${path}`, now.paths[path]?.[method]];
      if (!current) return [`${at}: is gone`];
      const comparisons = [securityLosses, parameterLosses, bodyLosses, responseLosses];
      return comparisons.flatMap((lossesOf) => lossesOf(operation, current, { at, documents }));
    }),
  );
  return [...names.map((name) => `The schema ${name}: is gone`), ...operations];
}

function securityLosses(was, now, { at, documents }) {
  const waysIn = (operation, document) =>
    (operation.security ?? document.security ?? []).map((way) => JSON.stringify(way));
  const [before, after] = [waysIn(was, documents.was), waysIn(now, documents.now)];
  const isKept = after.length === 0 || (before.length > 0 && before.every((way) => after.includes(way)));
  return isKept ? [] : [`${at}: needs other credentials`];
}

/** Parameters are compared as the fields of one object. */
function parameterLosses(was, now, context) {
  const asObject = ({ parameters = [] }) => {
    const nameOf = (one) => `${one.in}.${one.name}`;
    // Every header is sent as text, so one that takes any string takes whatever it took before.
    const takesAll = (one) =>
      one.in === 'header' &&
      Object.keys(one.schema).join() === 'type,description' &&
      one.schema.type === 'string';
    return {
      type: 'object',
      properties: Object.fromEntries(
        parameters.map((one) => [nameOf(one), takesAll(one) ? true : one.schema]),
      ),
      required: parameters.filter((one) => one.required).map(nameOf),
    };
  };
  const at = `${context.at} parameters`;
  return schemaLosses(asObject(was), asObject(now), { ...context, side: 'input', at });
}

function bodyLosses({ requestBody: was }, { requestBody: now }, context) {
  const at = `${context.at} body`;
  const demanded = now?.required && !was?.required ? [`${at}: is now required`] : [];
  return [...demanded, ...contentLosses(was, now, { ...context, side: 'input', at })];
}

function responseLosses(was, now, context) {
  return Object.entries(was.responses).flatMap(([status, response]) => {
    const at = `${context.at} ${status}`;
    if (!now.responses[status]) return [`${at}: is gone`];
    return contentLosses(response, now.responses[status], { ...context, side: 'output', at });
  });
}

function contentLosses(was, now, context) {
  return Object.entries(was?.content ?? {}).flatMap(([mediaType, { schema = true }]) => {
    const current = now?.content?.[mediaType];
    if (!current) return [`${context.at}: is no longer ${mediaType}`];
    return schemaLosses(schema, current.schema ?? true, context);
  });
}
