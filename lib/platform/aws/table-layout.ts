/** The table's attribute and index names, shared with the stack that creates it. */
export const TABLE_LAYOUT = {
  partitionKey: 'pk',
  sortKey: 'sk',
  timeToLive: 'ttl',
  dueIndex: { name: 'due', partitionKey: 'dueShard', sortKey: 'dueAt' },
} as const;

/** A sweep makes one query for each. A shard takes about 1,000 writes a second. It may rise, never fall. */
export const DUE_SHARDS = 8;
