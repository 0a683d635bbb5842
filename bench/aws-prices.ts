const MILLION = 1e6;
const GB = 1e9;

/** Dollars for one of each thing that the rehearsal counts, in us-east-1, with no free tier. */
export const USAGE_PRICES = {
  // Each is traced by X-Ray too, as all are at a low rate.
  apiRequests: (3.5 + 5) / MILLION,
  invocations: (0.2 + 5) / MILLION,
  armGbSeconds: 0.0000133334,
  x86GbSeconds: 0.0000166667,
  readUnits: 0.125 / MILLION,
  writeUnits: 0.625 / MILLION,
  s3Writes: 5 / MILLION,
  s3Reads: 0.4 / MILLION,
  queueRequests: 0.5 / MILLION,
  timers: 1 / MILLION,
  logBytes: 0.53 / GB,
};

/** Dollars a month. */
export const MONTHLY_PRICES = {
  // With point-in-time recovery.
  tableBytes: (0.25 + 0.2) / GB,
  bucketBytes: 0.023 / GB,
  metrics: 0.3,
  alarms: 0.1,
  dashboards: 3,
  secrets: 0.4,
  // Lambda's five long polls.
  polledQueues: 0.32,
  // Cognito Lite, beyond its free users.
  activeUsers: 0.0055,
};

export const FREE_USERS = 10_000;
