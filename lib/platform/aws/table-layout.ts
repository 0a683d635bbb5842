/** The table's attribute and index names, shared with the stack that creates it. */
export const TABLE_LAYOUT = {
  partitionKey: 'pk',
  sortKey: 'sk',
  timeToLive: 'ttl',
  dueIndex: { name: 'due', partitionKey: 'dueShard', sortKey: 'dueAt' },
} as const;

/**
 * The number of shards in the due index. A sweep makes one query for each, and each takes about 1,000 writes
 * a second. The number may be raised, but never lowered.
 */
export const DUE_SHARDS = 8;
