import { withoutMarks } from '../erasure/scrub.ts';
import type { RecordType } from '../platform/record-type.ts';
import { recordScrub, type Scrub } from '../runs/record-scrub.ts';
import { HeldRecord, heldOf, InboxRecord, inboxOf, type Parcel, ParcelRecord, parcelsOf } from './parcels.ts';

function parcelScrub<T extends Parcel & { id?: string }>(
  type: RecordType<T>,
  prefix: (agent: string) => string,
  scrub: (item: T, scrub: Scrub) => T | undefined,
) {
  return recordScrub({
    kind: 'inbox',
    type,
    prefix,
    quotes: true,
    identify: ({ id, text }, key) => ({ where: id ?? key.slice(key.lastIndexOf('/') + 1), title: text }),
    sessionOf: ({ session }) => session,
    scrub,
  });
}

/** A message that has yet to go out is sent with no marks, or not at all if nothing is left of it. */
function unsent<T extends Parcel>(item: T, scrub: Scrub): T | undefined {
  const marked = scrub(item.text);
  if (marked === item.text) return item;
  return withoutMarks(marked) === '' ? undefined : { ...item, text: withoutMarks(marked) };
}

export const parcelScrubs = [
  parcelScrub(ParcelRecord, parcelsOf, unsent),
  parcelScrub(HeldRecord, heldOf, unsent),
  parcelScrub(InboxRecord, inboxOf, (item, scrub) => ({ ...item, text: scrub(item.text) })),
];
