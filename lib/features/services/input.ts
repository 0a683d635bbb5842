import { z } from 'zod';
import { Access, DEFAULT_PLACE, ServiceId } from './service.ts';
import { isReservedVariable } from './variable-names.ts';

// No message here repeats what was given, because a secret may have been typed into the wrong field.

/** A shorter value could match ordinary text, and blanking that would spoil answers. */
const MIN_SECRET_CHARS = 6;
const MAX_SECRET_CHARS = 8000;
const MAX_READ_PATHS = 20;

/** The origin of a web address, or undefined if the text is not one. */
export function originOf(address: string): string | undefined {
  if (!URL.canParse(address)) return undefined;
  const { protocol, hostname, origin } = new URL(address);
  const isHost = /^([\w.-]{1,253}|\[[\da-f:]+\])$/.test(hostname);
  return isHost && (protocol === 'https:' || protocol === 'http:') ? origin : undefined;
}

/** A path is refused, and not cut off, because the owner may believe that it limits what programs can reach. */
const Origin = z
  .string()
  .trim()
  .max(300)
  .refine(
    (text) => originOf(text) !== undefined && new URL(text).href === `${originOf(text)}/`,
    'must be an address such as https://api.example.com, with no path, password or wildcard',
  )
  .overwrite((text) => originOf(text) ?? text);

export const VariableName = z
  .string()
  .trim()
  .regex(/^[A-Za-z_]\w{0,63}$/, 'must be up to 64 letters, digits or "_", such as WEATHER_API_KEY')
  .refine(
    (name) => !isReservedVariable(name),
    'programs use that variable for their own settings. Choose another, such as WEATHER_API_KEY',
  );

export const Place = z
  .string()
  .trim()
  .regex(/^\w[\w.[\]-]{0,63}$/, 'must be the name of a header or a field, such as X-Api-Key or api_key');

export const SecretValue = z
  .string()
  .trim()
  .min(MIN_SECRET_CHARS, `must have at least ${MIN_SECRET_CHARS} characters`)
  .max(MAX_SECRET_CHARS)
  .regex(/^[ -~]*$/, 'must be one line of printable ASCII');

const ReadPaths = z
  .array(
    z
      .string()
      .trim()
      .regex(
        /^[/*][!"$->@-~]{0,199}$/,
        'must be a path such as /graphql or /*/git-upload-pack, with no query',
      ),
  )
  .max(MAX_READ_PATHS)
  .describe('The paths to which a POST counts as a read. `*` stands for any characters');

const ReadsAreSafe = z.boolean().describe('A command that has seen untrusted text may read without asking');

export const PastedId = z.string().regex(/^[\da-f]{32}$/, "must be a pasted key's id");

const Key = z.object({
  value: SecretValue.optional(),
  pasted: PastedId.optional().describe('In place of `value`, the id of a key that was pasted in chat'),
});

const keysGiven = ({ value, pasted }: z.infer<typeof Key>) => [value, pasted].filter(Boolean).length;
const ONE_KEY = { path: ['value'], error: 'give either the value or the id of a pasted key' };

const SECRET_SHAPE = { error: 'must be an object with only name, value, pasted and in' };

export const NewService = z.strictObject({
  id: ServiceId,
  origin: Origin,
  access: Access,
  readsAreSafe: ReadsAreSafe.default(false),
  readPaths: ReadPaths.default([]),
  secret: z
    .strictObject({ name: VariableName, ...Key.shape, in: Place.default(DEFAULT_PLACE) }, SECRET_SHAPE)
    .refine((secret) => keysGiven(secret) === 1, ONE_KEY)
    .optional(),
});
export type NewService = z.infer<typeof NewService>;

export const ServiceChanges = z.strictObject({
  origin: Origin.optional(),
  access: Access.optional(),
  readsAreSafe: ReadsAreSafe.optional(),
  readPaths: ReadPaths.optional(),
  secret: z
    .strictObject({ name: VariableName.optional(), ...Key.shape, in: Place.optional() }, SECRET_SHAPE)
    .refine((secret) => keysGiven(secret) <= 1, ONE_KEY)
    .nullable()
    .optional()
    .describe('null removes the secret. A change of `origin` or `in` needs the value again'),
});
export type ServiceChanges = z.infer<typeof ServiceChanges>;
