import { readFileSync } from 'node:fs';
import { defineConfig } from 'vitest/config';

const markdownAsText = {
  name: 'markdown-as-text',
  load: (id: string) =>
    id.endsWith('.md') ? `export default ${JSON.stringify(readFileSync(id, 'utf8'))}` : null,
};

/** Keeps the AWS SDK and the CDK from looking for an account or reporting home. */
const offline = {
  AWS_EC2_METADATA_DISABLED: 'true',
  AWS_ACCESS_KEY_ID: 'testing',
  AWS_SECRET_ACCESS_KEY: 'testing',
  AWS_REGION: 'us-east-1',
  AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
  CDK_DISABLE_CLI_TELEMETRY: 'true',
};

/** These start many processes, try every case, or live through many days. CI runs them after `npm test`. */
const SLOW = [
  'test/channels/contract.test.ts',
  'test/cli/*.test.ts',
  'test/core/gate/{injection*,everyday,permissions,precedents,rights}.test.ts',
  'test/core/questions/resuming.test.ts',
  'test/core/runs/{bill,model-outcomes}.test.ts',
  'test/features/memory/small-epochs.test.ts',
  'test/features/schedules/watch.test.ts',
  'test/scenarios/!(forgetting|ledger-invariants|round-trip).test.ts',
];

const AWS = ['test/{contracts,scenarios,aws}/**/*.test.ts'];

/** CI runs these, and `npm run test:full` runs the other AWS tests. */
const AWS_CORE = ['test/contracts/**/*.test.ts', 'test/aws/{stack,story,release}.test.ts'];

const onAws = { globalSetup: 'test/support/aws-setup.ts', testTimeout: 1_800_000, hookTimeout: 180_000 };

export default defineConfig({
  plugins: [markdownAsText],
  test: {
    env: offline,
    setupFiles: 'test/support/only-loopback.cjs',
    isolate: false,
    server: { deps: { external: [/\.cjs$/, /dist.(just-bash|languages)\.js$/] } },
    maxWorkers: 2,
    expect: { poll: { timeout: 30_000, interval: 10 } },
    projects: [
      {
        extends: true,
        test: {
          name: 'local',
          include: ['test/**/*.test.ts'],
          exclude: ['test/{aws,eval,package,sandbox,web}/**', ...SLOW],
          testTimeout: 60_000,
          hookTimeout: 60_000,
        },
      },
      {
        extends: true,
        test: { name: 'slow', include: SLOW, testTimeout: 60_000, hookTimeout: 60_000 },
      },
      {
        extends: true,
        test: {
          name: 'sandbox',
          include: ['test/sandbox/*.test.ts'],
          testTimeout: 300_000,
          hookTimeout: 60_000,
        },
      },
      {
        extends: true,
        test: {
          name: 'web',
          include: ['test/web/*.test.ts'],
          testTimeout: 300_000,
          hookTimeout: 60_000,
          // These spend much of their time waiting for the app's next look at the server.
          maxWorkers: 3,
        },
      },
      {
        extends: true,
        test: {
          name: 'package',
          include: ['test/package/*.test.ts'],
          testTimeout: 900_000,
          // Each packs the project, which writes dist/ anew.
          fileParallelism: false,
          hookTimeout: 300_000,
        },
      },
      { extends: true, test: { ...onAws, name: 'aws', include: AWS } },
      { extends: true, test: { ...onAws, name: 'aws-core', include: AWS_CORE, testTimeout: 300_000 } },
      { extends: true, test: { ...onAws, name: 'aws-rest', include: AWS, exclude: AWS_CORE } },
      {
        extends: true,
        test: { name: 'eval', include: ['test/eval/*.test.ts'], testTimeout: 300_000 },
      },
      {
        extends: true,
        test: { name: 'pictures', include: ['test/pictures/*.pictures.ts'], testTimeout: 120_000 },
      },
      {
        extends: true,
        test: { name: 'soak', include: ['test/soak/*.soak.ts'], testTimeout: 3_600_000, hookTimeout: 60_000 },
      },
    ],
  },
});
