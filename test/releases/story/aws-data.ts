import { DynamoDB, paginateScan } from '@aws-sdk/client-dynamodb';
import { S3 } from '@aws-sdk/client-s3';
import { expect } from 'vitest';
import { armedTimers } from '../../support/scheduler.ts';

/** A deployment's table items, every version of its objects with the oldest first, and its timers. */
export async function dumpAwsData(variables) {
  const { WAKEFUL_TABLE: TableName, WAKEFUL_BUCKET: Bucket } = variables;
  const items = [];
  for await (const { Items } of paginateScan({ client: new DynamoDB() }, { TableName })) items.push(...Items);

  const s3 = new S3();
  const { Versions, DeleteMarkers = [], IsTruncated } = await s3.listObjectVersions({ Bucket });
  expect(IsTruncated).toBe(false);
  // S3 lists markers apart from versions, so the place of a marker is known only if it is the last.
  expect(DeleteMarkers.filter(({ IsLatest }) => !IsLatest)).toEqual([]);
  const versions = [];
  for (const { Key, VersionId } of Versions.toReversed()) {
    const { Body, Metadata, ContentType } = await s3.getObject({ Bucket, Key, VersionId });
    versions.push({ Key, VersionId, Metadata, ContentType, base64: await Body.transformToString('base64') });
  }
  const timers = (await armedTimers(variables)).map(({ at, timer }) => ({ at, timer }));
  return { items, versions, deleted: DeleteMarkers.map(({ Key }) => Key), timers };
}

/** S3 gives each version a new id, so the ids that keys and items hold are changed to match. */
export async function loadAwsData({ WAKEFUL_TABLE: TableName, WAKEFUL_BUCKET: Bucket }, data) {
  const [s3, dynamo] = [new S3(), new DynamoDB()];
  const newIds = new Map();
  const renamed = (text) => [...newIds].reduce((so, [was, now]) => so.replaceAll(was, now), text);
  const namesAVersion = ({ Key }) => data.versions.some(({ VersionId }) => Key.includes(VersionId));

  for (const version of data.versions.toSorted((a, b) => namesAVersion(a) - namesAVersion(b))) {
    const { Key, VersionId, base64, ...headers } = version;
    const Body = Buffer.from(base64, 'base64');
    const made = await s3.putObject({ Bucket, Key: renamed(Key), Body, ...headers });
    newIds.set(VersionId, made.VersionId);
  }
  for (const Key of data.deleted) await s3.deleteObject({ Bucket, Key });
  for (const Item of JSON.parse(renamed(JSON.stringify(data.items))))
    await dynamo.putItem({ TableName, Item });
}
