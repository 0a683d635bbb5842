import { Duration, RemovalPolicy } from 'aws-cdk-lib';
import { AttributeType, BillingMode, ProjectionType, Table } from 'aws-cdk-lib/aws-dynamodb';
import type { IGrantable } from 'aws-cdk-lib/aws-iam';
import { BlockPublicAccess, Bucket, BucketEncryption } from 'aws-cdk-lib/aws-s3';
import { Secret } from 'aws-cdk-lib/aws-secretsmanager';
import { Queue, QueueEncryption } from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';
import { TABLE_LAYOUT } from '../lib/platform/aws/table-layout.ts';

export const TURN_TIMEOUT = Duration.minutes(15);

/** The background function runs sub-agents' turns too. A job stops itself sooner. */
export const JOB_TIMEOUT = Duration.minutes(15);

/** The bucket, the table and the queues. The first two outlive the stack. */
export class Storage extends Construct {
  readonly bucket: Bucket;
  readonly table: Table;
  /** Seals users' secrets. Without it they cannot be read, so it is kept with the table. */
  readonly dataKey: Secret;
  readonly chatQueue: Queue;
  readonly backgroundQueue: Queue;
  readonly variables: Record<string, string>;

  constructor(scope: Construct, id: string) {
    super(scope, id);

    this.bucket = new Bucket(this, 'Bucket', {
      versioned: true,
      encryption: BucketEncryption.S3_MANAGED,
      blockPublicAccess: BlockPublicAccess.BLOCK_ALL,
      enforceSSL: true,
      removalPolicy: RemovalPolicy.RETAIN,
    });

    const { partitionKey, sortKey, timeToLive, dueIndex } = TABLE_LAYOUT;
    this.table = new Table(this, 'Table', {
      partitionKey: { name: partitionKey, type: AttributeType.STRING },
      sortKey: { name: sortKey, type: AttributeType.STRING },
      timeToLiveAttribute: timeToLive,
      billingMode: BillingMode.PAY_PER_REQUEST,
      pointInTimeRecoverySpecification: { pointInTimeRecoveryEnabled: true },
      removalPolicy: RemovalPolicy.RETAIN,
    });
    this.table.addGlobalSecondaryIndex({
      indexName: dueIndex.name,
      partitionKey: { name: dueIndex.partitionKey, type: AttributeType.NUMBER },
      sortKey: { name: dueIndex.sortKey, type: AttributeType.NUMBER },
      projectionType: ProjectionType.KEYS_ONLY,
    });

    this.dataKey = new Secret(this, 'DataKey', {
      description: "Seals users' secrets. Never change it.",
      generateSecretString: { passwordLength: 64, excludePunctuation: true },
      removalPolicy: RemovalPolicy.RETAIN,
    });
    this.chatQueue = this.#queue('Chat', TURN_TIMEOUT);
    this.backgroundQueue = this.#queue('Background', JOB_TIMEOUT);

    this.variables = {
      WAKEFUL_BUCKET: this.bucket.bucketName,
      WAKEFUL_DATA_KEY_SECRET: this.dataKey.secretArn,
      WAKEFUL_TABLE: this.table.tableName,
      WAKEFUL_CHAT_QUEUE_URL: this.chatQueue.queueUrl,
      WAKEFUL_BACKGROUND_QUEUE_URL: this.backgroundQueue.queueUrl,
    };
  }

  /** Includes listing the bucket, without which S3 answers 403 for a missing key. */
  grantRead(grantee: IGrantable): void {
    this.bucket.grantRead(grantee);
    this.table.grantReadData(grantee);
  }

  grantReadWrite(grantee: IGrantable): void {
    this.bucket.grantReadWrite(grantee);
    this.table.grantReadWriteData(grantee);
    this.chatQueue.grantSendMessages(grantee);
    this.backgroundQueue.grantSendMessages(grantee);
  }

  #queue(name: string, workerTimeout: Duration): Queue {
    const fifo = { fifo: true, encryption: QueueEncryption.SQS_MANAGED, enforceSSL: true };
    const deadLetters = new Queue(this, `${name}DeadLetters`, {
      ...fifo,
      retentionPeriod: Duration.days(14),
    });
    return new Queue(this, `${name}Queue`, {
      ...fifo,
      // Lambda requires at least the function's timeout. A worker shortens it for the message in hand.
      visibilityTimeout: workerTimeout,
      deadLetterQueue: { queue: deadLetters, maxReceiveCount: 5 },
    });
  }
}
