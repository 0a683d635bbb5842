import { DynamoDBClient, paginateScan } from '@aws-sdk/client-dynamodb';
import type { Table } from '../../table.ts';
import { userOfPartition } from '../../user-scope.ts';
import { DynamoTable } from '../dynamo-table.ts';

/** Returns the id of every user who has a row. It scans the whole table. */
export async function usersIn(TableName: string): Promise<string[]> {
  const users = new Set<string>();
  for await (const { Items = [] } of paginateScan(
    { client: new DynamoDBClient() },
    { TableName, ProjectionExpression: 'pk' },
  )) {
    for (const id of Items.flatMap(({ pk }) => userOfPartition(pk?.S ?? '') ?? [])) users.add(id);
  }
  return [...users].sort();
}

export function openTable(name: string): Table {
  return new DynamoTable(new DynamoDBClient(), name);
}
