import { z } from 'zod';
import type { ToolDefinition } from './model.ts';

type Schema = z.core.JSONSchema._JSONSchema;

/** Newer models reject unusual schema keywords, so only plain ones are sent. The zod schema checks the rest. */
export function toolDefinition(name: string, description: string, input: z.ZodType): ToolDefinition {
  return {
    name,
    description,
    input_schema: { ...plain(z.toJSONSchema(input, { io: 'input' })), type: 'object' },
  };
}

/** Builds the schema of a JSON reply. The API requires its objects to forbid additional properties. */
export function replySchema(shape: z.ZodType): Record<string, unknown> {
  return plain(z.toJSONSchema(shape));
}

function plain(schema: Schema): Record<string, unknown> {
  if (typeof schema === 'boolean') return {};
  const { type, description, required, properties, items, anyOf } = schema;
  const kept = {
    type,
    description,
    enum: schema.enum,
    properties:
      properties && Object.fromEntries(Object.entries(properties).map(([key, of]) => [key, plain(of)])),
    required,
    additionalProperties: schema.additionalProperties === false ? false : undefined,
    items: items && !Array.isArray(items) ? plain(items) : undefined,
    anyOf: anyOf?.map(plain),
  };
  return Object.fromEntries(Object.entries(kept).filter(([, value]) => value !== undefined));
}
