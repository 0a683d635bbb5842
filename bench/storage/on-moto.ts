import { rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { DynamoDB, paginateScan } from '@aws-sdk/client-dynamodb';
import { S3 } from '@aws-sdk/client-s3';
import { toRow } from '../../lib/platform/aws/dynamo-items.ts';
import { DynamoTable } from '../../lib/platform/aws/dynamo-table.ts';
import { IndexCopies } from '../../lib/platform/aws/index-copies.ts';
import { S3Blobs } from '../../lib/platform/aws/s3-blobs.ts';
import { S3Bucket } from '../../lib/platform/aws/s3-bucket.ts';
import { TABLE_LAYOUT } from '../../lib/platform/aws/table-layout.ts';
import { DAY } from '../../lib/platform/clock.ts';
import { startMoto } from '../../test/support/moto.ts';
import { type Measured, onDisk, type Setting } from './on-disk.ts';
import { kindOfFile, kindOfVersion, Sizes } from './sizes.ts';

const NAME = 'storage';

/** DynamoDB bills this much more for each item. */
const ITEM_OVERHEAD_BYTES = 100;

/** DynamoDB removes an item within a few days of its time to live. */
const TTL_LAG_MS = 2 * DAY;

/** The table, the files and the index are AWS's, on moto. The queue and the timers store nothing, and stay local. */
export async function onMoto(setting: Setting): Promise<Measured> {
  const moto = await startMoto();
  const config = {
    endpoint: moto.url,
    region: 'us-east-1',
    credentials: { accessKeyId: 'testing', secretAccessKey: 'testing' },
  };
  const [dynamo, s3] = [new DynamoDB(config), new S3({ ...config, forcePathStyle: true })];
  await createTable(dynamo);
  await s3.createBucket({ Bucket: NAME });
  await s3.putBucketVersioning({ Bucket: NAME, VersioningConfiguration: { Status: 'Enabled' } });

  const bucket = new S3Bucket(s3, NAME);
  const copies = new IndexCopies(bucket);
  const local = onDisk(setting);
  return {
    home: setting.home,
    platform: {
      ...local.platform,
      table: new DynamoTable(dynamo, NAME),
      blobs: (root) => new S3Blobs(bucket, root),
      indexFolder: (root) => copies.folder(root),
      editable: false,
    },
    measure: () => sizesOn(dynamo, bucket, setting.clock.now()),
    async close() {
      await local.close();
      rmSync(dirname(copies.folder('').path), { recursive: true, force: true });
      await moto.stop();
    },
  };
}

async function createTable(dynamo: DynamoDB): Promise<void> {
  const { dueIndex } = TABLE_LAYOUT;
  const keysOf = ({ partitionKey, sortKey }: { partitionKey: string; sortKey: string }) => [
    { AttributeName: partitionKey, KeyType: 'HASH' as const },
    { AttributeName: sortKey, KeyType: 'RANGE' as const },
  ];
  await dynamo.createTable({
    TableName: NAME,
    BillingMode: 'PAY_PER_REQUEST',
    KeySchema: keysOf(TABLE_LAYOUT),
    AttributeDefinitions: [
      ...keysOf(TABLE_LAYOUT).map(({ AttributeName }) => ({ AttributeName, AttributeType: 'S' as const })),
      ...keysOf(dueIndex).map(({ AttributeName }) => ({ AttributeName, AttributeType: 'N' as const })),
    ],
    GlobalSecondaryIndexes: [
      { IndexName: dueIndex.name, KeySchema: keysOf(dueIndex), Projection: { ProjectionType: 'KEYS_ONLY' } },
    ],
  });
}

/** moto applies no time to live, so the items that DynamoDB would have removed are left out here. */
async function sizesOn(client: DynamoDB, bucket: S3Bucket, now: number): Promise<Sizes> {
  const sizes = new Sizes();
  for await (const { Items = [] } of paginateScan({ client }, { TableName: NAME })) {
    for (const item of Items) {
      const { data, expiresAt = now } = toRow(item);
      const text = Object.entries(item)
        .map(([name, { S, N }]) => name + (S ?? N))
        .join('');
      if (expiresAt + TTL_LAG_MS > now) sizes.addRow(data, Buffer.byteLength(text) + ITEM_OVERHEAD_BYTES);
    }
  }
  for await (const { Versions = [] } of bucket.versionPages('', false)) {
    for (const { Key = '', Size = 0, IsLatest } of Versions)
      sizes.add(IsLatest ? kindOfFile(Key) : kindOfVersion(Key), Size);
  }
  return sizes;
}
