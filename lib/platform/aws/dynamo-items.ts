import type { AttributeValue, TransactWriteItem } from '@aws-sdk/client-dynamodb';
import { z } from 'zod';
import { SECOND } from '../clock.ts';
import { derivedId } from '../ids.ts';
import type { Condition, Row, RowKey, TableWrite } from '../table.ts';
import { DUE_SHARDS } from './table-layout.ts';

export type Item = Record<string, AttributeValue>;

const text = z.object({ S: z.string() }).transform(({ S }) => S);
const number = z.object({ N: z.string() }).transform(({ N }) => Number(N));
const KeyItem = z.object({ pk: text, sk: text });
const RowItem = KeyItem.extend({
  version: text,
  data: text,
  dueAt: number.optional(),
  ttl: number.optional(),
});

export function keyItem(partition: string, key: string): Item {
  return { pk: { S: partition }, sk: { S: key } };
}

export function toRowKey(item: Item): RowKey {
  const { pk, sk } = KeyItem.parse(item);
  return { partition: pk, key: sk };
}

export function toRow(item: Item): Row {
  const { sk, version, data, dueAt, ttl } = RowItem.parse(item);
  return { key: sk, version, data, dueAt, expiresAt: ttl === undefined ? undefined : ttl * SECOND };
}

export function toAction(TableName: string, partition: string, write: TableWrite): TransactWriteItem {
  switch (write.kind) {
    case 'put':
      return {
        Put: { TableName, Item: toItem(partition, write.row), ...(write.expect && clause(write.expect)) },
      };
    case 'delete':
      return {
        Delete: { TableName, Key: keyItem(partition, write.key), ...(write.expect && clause(write.expect)) },
      };
    case 'check':
      return { ConditionCheck: { TableName, Key: keyItem(partition, write.key), ...clause(write.expect) } };
  }
}

function toItem(partition: string, { key, version, data, dueAt, expiresAt }: Row): Item {
  const item: Item = { ...keyItem(partition, key), version: { S: version }, data: { S: data } };
  // The due index is sparse: it holds only the rows that have both `dueAt` and `dueShard`.
  if (dueAt !== undefined) {
    item.dueAt = { N: String(dueAt) };
    item.dueShard = { N: String(Number.parseInt(derivedId(partition, key).slice(0, 4), 16) % DUE_SHARDS) };
  }
  // Time to live is in seconds.
  if (expiresAt !== undefined) item.ttl = { N: String(Math.ceil(expiresAt / SECOND)) };
  return item;
}

function clause(condition: Condition) {
  if (condition === 'absent') return { ConditionExpression: 'attribute_not_exists(pk)' };
  return {
    ConditionExpression: '#version = :version',
    ExpressionAttributeNames: { '#version': 'version' },
    ExpressionAttributeValues: { ':version': { S: condition.version } },
  };
}
