// Compares two JSON Schemas. An input must accept all that it did, and an output must promise all that it did.

const ALL_TYPES = ['null', 'boolean', 'number', 'string', 'array', 'object'];
const LOWER_LIMITS = ['minimum', 'exclusiveMinimum', 'minLength', 'minItems', 'minProperties'];
const UPPER_LIMITS = ['maximum', 'exclusiveMaximum', 'maxLength', 'maxItems', 'maxProperties'];

/** Nothing here can tell whether a change to one of these widens, so any new value counts as narrowing. */
const OPAQUE_RULES = ['pattern', 'format', 'multipleOf', 'uniqueItems', 'not', 'if', 'prefixItems'];

/**
 * Lists what was lost from `was` to `now`, each with its place. `side` is `input` or `output`, and `documents` holds
 * the two documents in which a `$ref` is looked up.
 */
export function schemaLosses(was, now, { side, at, documents = { was, now }, open = [] }) {
  // A recursive schema comes back to a pair that is already being compared.
  if (open.some(([one, other]) => one === was && other === now)) return [];
  const context = { side, at, documents, open: [...open, [was, now]] };
  const [before, after] = [formsOf(was, documents.was), formsOf(now, documents.now)];
  const losses = before.flatMap((form) => {
    const candidates = after.filter(({ type }) => coversType(side, form.type, type));
    if (candidates.length === 0) return [`${at}: is no longer ${describe(form)}`];
    return fewest(candidates.map((candidate) => formLosses(form, candidate, context)));
  });
  if (side === 'output') losses.push(...after.flatMap((form) => surprisesIn(form, before, after, context)));
  return [...new Set(losses)];
}

/** An output may gain a new kind of tagged object. Any other form must be one that a client could already read. */
function surprisesIn(form, before, after, context) {
  const sameType = before.filter(({ type }) => coversType('output', type, form.type));
  if (sameType.length === 0) return [`${context.at}: may now be ${form.type}`];
  // A lone object has been compared with every earlier one already.
  if (form.type !== 'object' || after.filter(({ type }) => type === 'object').length === 1) return [];
  const isNewKind = sameType.length > 1 && sameType.every((old) => haveDifferentTags(old, form));
  return isNewKind ? [] : fewest(sameType.map((old) => formLosses(old, form, context)));
}

const haveDifferentTags = (one, other) =>
  Object.entries(one.properties ?? {}).some(([name, field]) => {
    const [ours, theirs] = [valuesOf(field), valuesOf(other.properties?.[name] ?? {})];
    return ours && theirs && !ours.some((value) => theirs.includes(value));
  });

const valuesOf = (schema) => ('const' in schema ? [schema.const] : schema.enum);
const fewest = (lists) => lists.reduce((best, list) => (list.length < best.length ? list : best));
const describe = (form) => (form.value === undefined ? form.type : JSON.stringify(form.value));

function coversType(side, was, now) {
  const [narrow, wide] = side === 'input' ? [was, now] : [now, was];
  return narrow === wide || (narrow === 'integer' && wide === 'number');
}

/** Spells a schema out as its alternatives, each with one type and at most one value. */
function formsOf(schema, document) {
  if (schema === false) return [];
  const { $ref, allOf = [], anyOf, oneOf, ...own } = schema === true ? {} : schema;
  const target = $ref
    ?.split('/')
    .slice(1)
    .reduce((part, name) => part[name], document);
  const parts = [
    ...[...allOf, ...(target ? [target] : [])].map((part) => formsOf(part, document)),
    ...[anyOf, oneOf].filter(Boolean).map((choices) => choices.flatMap((one) => formsOf(one, document))),
  ];
  return parts.reduce(
    (forms, others) => forms.flatMap((form) => others.flatMap((other) => both(form, other))),
    plainFormsOf(own),
  );
}

function plainFormsOf(schema) {
  const typeOf = (value) => (value === null ? 'null' : typeof value);
  const values = valuesOf(schema);
  if (values) return values.map((value) => ({ ...schema, type: typeOf(value), value: value ?? undefined }));
  return [schema.type ?? ALL_TYPES].flat().map((type) => ({ ...schema, type }));
}

function both(one, other) {
  const types = [one.type, other.type].sort().join();
  if (one.type !== other.type && types !== 'integer,number') return [];
  return {
    ...one,
    ...other,
    type: types === 'integer,number' ? 'integer' : one.type,
    properties: { ...one.properties, ...other.properties },
    required: [...(one.required ?? []), ...(other.required ?? [])],
  };
}

function formLosses(was, now, context) {
  const { side, at } = context;
  if (now.value !== undefined && now.value !== was.value && (side === 'input' || was.value !== undefined))
    return [`${at}: is no longer ${was.value === undefined ? `any ${was.type}` : describe(was)}`];
  if (was.type === 'null') return [];
  const inner = (name, place) =>
    was[name] === undefined && now[name] === undefined
      ? []
      : schemaLosses(was[name] ?? true, now[name] ?? true, { ...context, at: at + place });
  const losses = side === 'input' ? tighterRules(was, now, at) : [];
  if (side === 'output' && was.format && now.format !== was.format)
    losses.push(`${at}: is no longer a ${was.format}`);
  if (was.type === 'array' && (side === 'input' || was.items)) losses.push(...inner('items', '[]'));
  if (was.type !== 'object') return losses;
  losses.push(...fieldLosses(was, now, context));
  if (side === 'input' && now.additionalProperties === false && was.additionalProperties !== false)
    losses.push(`${at}: now refuses other fields`);
  else if (side === 'input' || was.additionalProperties?.type || was.additionalProperties?.$ref)
    losses.push(...inner('additionalProperties', '.*'));
  if (side === 'input' && now.propertyNames) {
    const names = ({ propertyNames }) => ({ type: 'string', ...propertyNames });
    losses.push(...schemaLosses(names(was), names(now), { ...context, at: `${at} (its keys)` }));
  }
  return losses;
}

function tighterRules(was, now, at) {
  const changed = (rule) => `${at}: ${rule} was ${was[rule] ?? 'not set'}, and is ${now[rule]}`;
  const isNew = (rule) => rule in now && JSON.stringify(now[rule]) !== JSON.stringify(was[rule]);
  return [
    ...LOWER_LIMITS.filter((rule) => now[rule] > (was[rule] ?? Number.NEGATIVE_INFINITY)),
    ...UPPER_LIMITS.filter((rule) => now[rule] < (was[rule] ?? Number.POSITIVE_INFINITY)),
    ...OPAQUE_RULES.filter(isNew),
  ].map(changed);
}

function fieldLosses(was, now, context) {
  const { side, at } = context;
  const [wasRequired, nowRequired] = [was.required ?? [], now.required ?? []];
  const fields = Object.entries(was.properties ?? {}).flatMap(([name, schema]) => {
    const place = `${at}.${name}`;
    if (now.properties?.[name] === undefined) return [`${place}: is gone`];
    const losses = schemaLosses(schema, now.properties[name], { ...context, at: place });
    const isNowOptional = side === 'output' && wasRequired.includes(name) && !nowRequired.includes(name);
    return isNowOptional ? [`${place}: is now optional`, ...losses] : losses;
  });
  const demanded = side === 'input' ? nowRequired.filter((name) => !wasRequired.includes(name)) : [];
  return [...fields, ...demanded.map((name) => `${at}.${name}: is now required`)];
}
