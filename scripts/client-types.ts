// Writes the client's types from the OpenAPI document.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { compile, type JSONSchema } from 'json-schema-to-typescript';
import { FEATURES } from '../lib/app.ts';
import { readSettings } from '../lib/core/runs/settings.ts';
import { createServer } from '../lib/http/server.ts';
import { realClock } from '../lib/platform/clock.ts';
import { openLocalPlatform } from '../lib/platform/local/local-platform.ts';

interface Body {
  content?: Record<string, { schema: JSONSchema }>;
}

interface Operation {
  summary: string;
  parameters?: { name: string; in: string; required?: boolean; schema: JSONSchema }[];
  requestBody?: Body;
  responses: Record<string, Body>;
}

type Field = [name: string, schema: JSONSchema, required: boolean];

const object = (fields: Field[]): JSONSchema => ({
  type: 'object',
  properties: Object.fromEntries(fields.map(([name, schema]) => [name, schema])),
  required: fields.flatMap(([name, , required]) => (required ? name : [])),
});

/** Path parameters stand by themselves, beside `query`, `headers`, and `json` or `body`. */
function inputOf({ parameters = [], requestBody }: Operation): JSONSchema {
  const at = (place: string) =>
    parameters
      .filter((one) => one.in === place)
      .map(({ name, schema, required = false }): Field => [name, schema, required]);
  const group = (name: string, fields: Field[]): Field[] =>
    fields.length > 0 ? [[name, object(fields), fields.some(([, , required]) => required)]] : [];
  const json = requestBody?.content?.['application/json']?.schema;
  const body: Field = json ? ['json', json, true] : ['body', { tsType: 'Uint8Array | string' }, true];
  return object([
    ...at('path'),
    ...group('query', at('query')),
    ...group('headers', at('header')),
    ...(requestBody ? [body] : []),
  ]);
}

function outputOf({ responses }: Operation): JSONSchema {
  const [, { content } = {}] = Object.entries(responses).find(([status]) => status.startsWith('2')) ?? [];
  return content?.['application/json']?.schema ?? { tsType: content ? 'Uint8Array' : 'undefined' };
}

/** An array of a fixed length is a tuple. Other bounds on length are left out of the types. */
function withTuples(_: string, value: JSONSchema | null): JSONSchema | null {
  if (!value?.minItems || value.minItems !== value.maxItems || Array.isArray(value.items)) return value;
  return { ...value, items: Array(value.minItems).fill(value.items), additionalItems: false };
}

const home = mkdtempSync(join(tmpdir(), 'wakeful-types-'));
const platform = openLocalPlatform({
  home,
  clock: realClock,
  log: () => undefined,
  environment: { WAKEFUL_EMBEDDINGS: 'off' },
});
const response = await (
  await createServer(platform, FEATURES, { maxHoldMs: 0, settings: readSettings({}) })
).request('/openapi.json');
const { paths, components }: { paths: Record<string, Record<string, Operation>>; components: object } =
  JSON.parse(await response.text(), withTuples);
await platform.close();
rmSync(home, { recursive: true });

const routes = Object.entries(paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, operation]): Field => {
    const shapes = object([
      ['input', inputOf(operation), true],
      ['output', outputOf(operation), true],
    ]);
    return [`${method.toUpperCase()} ${path}`, { ...shapes, description: operation.summary }, true];
  }),
);
const options = {
  additionalProperties: false,
  ignoreMinAndMaxItems: true,
  bannerComment: '// Written by scripts/client-types.ts.',
};
mkdirSync('generated', { recursive: true });
writeFileSync('generated/routes.ts', await compile({ ...object(routes), components }, 'Routes', options));
