import { NormalizedSchema } from '@smithy/core/schema';

/** Says what is wrong with a JSON value, by one of the SDK's own schemas: a member that is unknown, missing or of another type. */
export function problemsWith(value, reference, path = 'the body') {
  const schema = NormalizedSchema.of(reference);
  const each = (entries, schemaOf) =>
    entries.flatMap(([name, part]) => problemsWith(part, schemaOf(name), `${path}.${name}`));
  const unless = (isRight, kind) => (isRight ? [] : [`${path} is not ${kind}`]);

  if (schema.isStringSchema()) return unless(typeof value === 'string' && value !== '', 'a string');
  if (schema.isBooleanSchema()) return unless(typeof value === 'boolean', 'a boolean');
  if (schema.isNumericSchema() || schema.isTimestampSchema())
    return unless(Number.isFinite(value), 'a number');
  if (value === null || typeof value !== 'object' || Array.isArray(value) !== schema.isListSchema())
    return [`${path} is of the wrong type`];
  if (schema.isListSchema() || schema.isMapSchema())
    return each(Object.entries(value), () => schema.getValueSchema());

  const members = new Map(schema.structIterator());
  // A schema lists its required members first, and ends with their number.
  const required = [...members.keys()].slice(0, schema.getSchema()[6] ?? 0);
  const given = Object.entries(value).filter(([, part]) => part !== undefined);
  return [
    ...required.filter((name) => value[name] === undefined).map((name) => `${path}.${name} is missing`),
    ...given.filter(([name]) => !members.has(name)).map(([name]) => `${path}.${name} is unknown`),
    ...unless(!schema.isUnionSchema() || given.length === 1, 'exactly one of its kinds'),
    ...each(
      given.filter(([name]) => members.has(name)),
      (name) => members.get(name),
    ),
  ];
}

/** Finds which of the SDK's REST operations a request is, and puts the labels of its path among its input. */
export function operationOf(operations, { method, url, input }) {
  for (const [, , name, { http }, request, response] of operations) {
    const match = new RegExp(`^${http[1].replace(/\{(\w+)\}/g, '(?<$1>[^/]+)')}$`).exec(url.pathname);
    if (match && method === http[0]) return { name, request, response, input: { ...input, ...match.groups } };
  }
  return undefined;
}
