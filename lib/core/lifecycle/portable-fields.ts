import { z } from 'zod';
import { iso } from '../../platform/clock.ts';

// These fields are shared by exports and imports. Released exports are in these shapes, so the shapes may only gain
// optional fields.

export const Time = z.codec(z.iso.datetime({ offset: true }), z.number(), {
  decode: Date.parse,
  encode: iso,
});

export const Id = z.string().regex(/^\w{1,64}$/, 'must be 1 to 64 letters, digits or "_"');
