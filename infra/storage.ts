import { Duration, RemovalPolicy, Validations } from 'aws-cdk-lib';
import { AttributeType, BillingMode, ProjectionType, Table } from 'aws-cdk-lib/aws-dynamodb';
import { BlockPublicAccess, Bucket, BucketEncryption } from 'aws-cdk-lib/aws-s3';
import { Secret } from 'aws-cdk-lib/aws-secretsmanager';
import { DeduplicationScope, FifoThroughputLimit, Queue, QueueEncryption } from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';
import { TABLE_LAYOUT } from '../lib/platform/aws/table-layout.ts';

export const TURN_TIMEOUT = Duration.minutes(15);

/** The background function runs sub-agents' turns too. A job stops itself sooner. */
export const JOB_TIMEOUT = Duration.minutes(15);

const FIFO = { fifo: true, encryption: QueueEncryption.SQS_MANAGED, enforceSSL: true };

/** Longer than the table's backups are kept. */
const ERASURES_KEPT = Duration.days(40);

/** The bucket, the table and the queues. The first two outlive the stack. */
export class Storage extends Construct {
  readonly bucket: Bucket;
  readonly table: Table;
  /** Seals users' secrets. Without it they cannot be read, so it is kept with the table. */
  readonly dataKey: Secret;
  readonly chatQueue: Queue;
  readonly backgroundQueue: Queue;
  readonly deadLetters: Record<'chat' | 'background', Queue>;
  readonly variables: Record<string, string>;

  constructor(scope: Construct, id: string) {
    super(scope, id);

    this.bucket = new Bucket(this, 'Bucket', {
      versioned: true,
      encryption: BucketEncryption.S3_MANAGED,
      blockPublicAccess: BlockPublicAccess.BLOCK_ALL,
      enforceSSL: true,
      removalPolicy: RemovalPolicy.RETAIN,
      // Old versions of users' files are their history, and never expire.
      lifecycleRules: [
        { abortIncompleteMultipartUploadAfter: Duration.days(1), expiredObjectDeleteMarker: true },
        { prefix: 'erasures/', expiration: ERASURES_KEPT, noncurrentVersionExpiration: Duration.days(1) },
        { prefix: 'skills/', noncurrentVersionExpiration: Duration.days(30) },
      ],
    });
    Validations.of(this.bucket).acknowledge({
      id: 'AwsSolutions-S1',
      reason:
        "Access logs would keep the names of users' files after they were erased. Each version records its author.",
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
      description: "Seals users' secrets. Change it only as docs/upgrading.md says.",
      generateSecretString: { passwordLength: 64, excludePunctuation: true },
      removalPolicy: RemovalPolicy.RETAIN,
    });
    Validations.of(this.dataKey).acknowledge({
      id: 'AwsSolutions-SMG4',
      reason: 'A rotation must also seal every stored secret again, which `wakeful admin reseal` does.',
    });
    this.deadLetters = { chat: this.#deadLetters('Chat'), background: this.#deadLetters('Background') };
    this.chatQueue = this.#queue('Chat', TURN_TIMEOUT, this.deadLetters.chat);
    this.backgroundQueue = this.#queue('Background', JOB_TIMEOUT, this.deadLetters.background);

    this.variables = {
      WAKEFUL_BUCKET: this.bucket.bucketName,
      WAKEFUL_DATA_KEY_SECRET: this.dataKey.secretArn,
      WAKEFUL_TABLE: this.table.tableName,
      WAKEFUL_CHAT_QUEUE_URL: this.chatQueue.queueUrl,
      WAKEFUL_BACKGROUND_QUEUE_URL: this.backgroundQueue.queueUrl,
    };
  }

  #deadLetters(name: string): Queue {
    return new Queue(this, `${name}DeadLetters`, { ...FIFO, retentionPeriod: Duration.days(14) });
  }

  #queue(name: string, workerTimeout: Duration, queue: Queue): Queue {
    return new Queue(this, `${name}Queue`, {
      ...FIFO,
      // A session is a group, so the limits on throughput apply to each and not to the queue.
      deduplicationScope: DeduplicationScope.MESSAGE_GROUP,
      fifoThroughputLimit: FifoThroughputLimit.PER_MESSAGE_GROUP_ID,
      // Lambda requires at least the function's timeout. A worker shortens it for the message in hand.
      visibilityTimeout: workerTimeout,
      deadLetterQueue: { queue, maxReceiveCount: 5 },
    });
  }
}
