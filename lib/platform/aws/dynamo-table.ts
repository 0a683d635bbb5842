import {
  type DynamoDBClient,
  GetItemCommand,
  QueryCommand,
  type QueryCommandInput,
  TransactionCanceledException,
  TransactWriteItemsCommand,
} from '@aws-sdk/client-dynamodb';
import { pause } from '../clock.ts';
import {
  assertWithinLimits,
  keyOf,
  type Range,
  type Row,
  type RowKey,
  type Table,
  type TableWrite,
  type TransactionResult,
} from '../table.ts';
import { calling, outage } from './aws-errors.ts';
import { type Item, keyItem, toAction, toRow, toRowKey } from './dynamo-items.ts';
import { DUE_SHARDS, TABLE_LAYOUT } from './table-layout.ts';

/**
 * Temporary reasons for which DynamoDB cancels a transaction. The SDK does not retry them, and no condition has failed.
 */
const PASSING_REASONS = new Set(['TransactionConflict', 'ThrottlingError', 'ProvisionedThroughputExceeded']);
const MAX_TRANSACTION_ATTEMPTS = 8;

/** A watcher polls quickly at first, when most turns end, and then settles. */
const FIRST_POLL_MS = 50;
const SETTLED_POLL_MS = 300;

export class DynamoTable implements Table {
  readonly #client: DynamoDBClient;
  readonly #name: string;

  constructor(client: DynamoDBClient, name: string) {
    this.#client = client;
    this.#name = name;
  }

  async get(partition: string, key: string): Promise<Row | undefined> {
    const command = new GetItemCommand({
      TableName: this.#name,
      Key: keyItem(partition, key),
      ConsistentRead: true,
    });
    const { Item } = await calling('DynamoDB', this.#client.send(command));
    return Item && toRow(Item);
  }

  async range(partition: string, { prefix, after, reverse, limit }: Range): Promise<Row[]> {
    const rows: Row[] = [];
    const items = this.#query({
      // A key condition may not hold an empty string.
      KeyConditionExpression: prefix ? 'pk = :pk AND begins_with(sk, :prefix)' : 'pk = :pk',
      ExpressionAttributeValues: { ':pk': { S: partition }, ...(prefix && { ':prefix': { S: prefix } }) },
      ExclusiveStartKey: after === undefined ? undefined : keyItem(partition, after),
      ScanIndexForward: !reverse,
      ConsistentRead: true,
      Limit: limit,
    });
    for await (const item of items) {
      if (rows.push(toRow(item)) === limit) break;
    }
    return rows;
  }

  async transact(partition: string, writes: TableWrite[]): Promise<TransactionResult> {
    assertWithinLimits(writes);
    const TransactItems = writes.map((write) => toAction(this.#name, partition, write));
    for (let attempt = 1; ; attempt++) {
      try {
        // The SDK adds a request token, so its own retry after a lost answer cannot apply the writes twice.
        await this.#client.send(new TransactWriteItemsCommand({ TransactItems }));
        return { ok: true };
      } catch (error) {
        const cancelled = error instanceof TransactionCanceledException ? error.CancellationReasons : [];
        const reasons = cancelled?.map(({ Code }) => Code ?? 'None') ?? [];
        const failedKeys = writes
          .filter((_, index) => reasons[index] === 'ConditionalCheckFailed')
          .map(keyOf);
        if (failedKeys.length > 0) return { ok: false, failedKeys };

        const passing = reasons.some((reason) => PASSING_REASONS.has(reason));
        if (!passing || attempt === MAX_TRANSACTION_ATTEMPTS) throw outage('DynamoDB', error);
        await pause(Math.random() * 10 * 2 ** attempt);
      }
    }
  }

  async *due(until: number): AsyncIterable<RowKey> {
    for (let shard = 0; shard < DUE_SHARDS; shard++) {
      const items = this.#query({
        IndexName: TABLE_LAYOUT.dueIndex.name,
        KeyConditionExpression: 'dueShard = :shard AND dueAt <= :until',
        ExpressionAttributeValues: { ':shard': { N: String(shard) }, ':until': { N: String(until) } },
      });
      for await (const item of items) yield toRowKey(item);
    }
  }

  /** DynamoDB keeps old rows only in its backups, which cannot be edited. */
  async shred(): Promise<void> {}

  /** An item is billed by its own size, wherever it lies. */
  async pack(): Promise<void> {}

  async *watch(_partition: string, _prefix: string, signal: AbortSignal): AsyncIterable<void> {
    let interval = FIRST_POLL_MS;
    do {
      yield;
      await pause(interval, signal);
      interval = Math.min(interval * 1.5, SETTLED_POLL_MS);
    } while (!signal.aborted);
  }

  /** A page ends at 1 MB whatever the limit, and may be empty with more to come. */
  async *#query(input: Omit<QueryCommandInput, 'TableName'>): AsyncIterable<Item> {
    let start = input.ExclusiveStartKey;
    do {
      const command = new QueryCommand({ ...input, TableName: this.#name, ExclusiveStartKey: start });
      const page = await calling('DynamoDB', this.#client.send(command));
      yield* page.Items ?? [];
      start = page.LastEvaluatedKey;
    } while (start);
  }
}
