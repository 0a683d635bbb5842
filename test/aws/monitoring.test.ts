import { expect, test } from 'vitest';
import { allows } from '../rehearsal/iam.ts';
import { resolved } from '../rehearsal/template.ts';
import { assembly, deploy } from '../support/deployment.ts';
import { API_KEY } from '../support/model-server.ts';
import { PRIVATE, tellTenantStory } from '../support/tenant-story.ts';

/** Each of our own metrics that an alarm or the dashboard names, with its dimensions. */
function watchedMetrics({ resources }) {
  const alarms = resources('CloudWatch::Alarm')
    .flatMap(
      ({ Properties }) => Properties.Metrics?.flatMap((one) => one.MetricStat?.Metric ?? []) ?? Properties,
    )
    .map(({ Namespace, MetricName, Dimensions }) => [
      Namespace,
      MetricName,
      ...Dimensions.flatMap(({ Name, Value }) => [Name, Value]),
    ]);
  const { widgets } = JSON.parse(
    resolved(resources('CloudWatch::Dashboard')[0].Properties.DashboardBody, {}),
  );
  const drawn = widgets.flatMap(({ properties }) => properties.metrics ?? []);
  const names = [...alarms, ...drawn].map((parts) =>
    parts.filter((part) => typeof part === 'string').join(' '),
  );
  return new Set(names.filter((name) => name !== '' && !name.startsWith('AWS/')));
}

function emittedMetrics(logs) {
  const named = ({ Namespace, Dimensions: [dimensions], Metrics }, line) =>
    Metrics.filter(({ Name }) => typeof line[Name] === 'number').map(({ Name }) =>
      [Namespace, Name, ...dimensions.flatMap((name) => [name, line[name]])].join(' '),
    );
  return new Set(
    logs.flatMap((line) => line._aws?.CloudWatchMetrics.flatMap((set) => named(set, line)) ?? []),
  );
}

test("a day's logs give every metric that is watched, follow a run, and hold no text or secret", async () => {
  const { logs, run, alice, stack } = await tellTenantStory();

  expect(emittedMetrics(logs)).toEqual(watchedMetrics(assembly()));
  const trail = logs.filter((line) => line.run === run.id).map((line) => `${line.function} ${line.event}`);
  expect(trail).toEqual(
    expect.arrayContaining([
      'api run.accepted',
      'turn model.called',
      'turn gate.stopped',
      'turn run.ended',
      'stream stream.opened',
    ]),
  );
  expect(
    logs.filter((line) =>
      [PRIVATE, API_KEY, alice.token].some((text) => JSON.stringify(line).includes(text)),
    ),
  ).toEqual([]);

  // What each function may do that this day did not need. A grant that nothing uses shows up here.
  const unused = Object.entries(stack.grants).map(([name, grants]) => {
    const needs = stack.services.calls.filter(({ caller }) => caller === name).flatMap((call) => call.needs);
    const spare = grants.filter(
      ({ action }) => !needs.some((need) => need.action === action && allows(grants, need)),
    );
    return [
      name,
      [...new Set(spare.map(({ action }) => action))]
        .filter((action) => !/^(logs|xray):/.test(action))
        .sort()
        .join(' '),
    ];
  });
  expect(Object.fromEntries(unused)).toMatchInlineSnapshot(`
    {
      "api": "cognito-idp:AdminCreateUser cognito-idp:AdminDeleteUser cognito-idp:AdminDisableUser cognito-idp:AdminEnableUser cognito-idp:AdminGetUser cognito-idp:ListUsers s3:DeleteObject s3:GetObjectVersion",
      "chat": "dynamodb:DeleteItem s3:DeleteObject s3:GetObject s3:GetObjectVersion s3:ListBucket s3:ListBucketVersions s3:PutObject",
      "heartbeat": "cognito-idp:AdminDeleteUser cognito-idp:AdminGetUser cognito-idp:ListUsers dynamodb:ConditionCheckItem dynamodb:DeleteItem iam:PassRole s3:DeleteObjectVersion s3:GetObject s3:ListBucket s3:ListBucketVersions s3:PutObject scheduler:CreateSchedule scheduler:DeleteSchedule",
      "indexer": "iam:PassRole s3:DeleteObject scheduler:CreateSchedule sqs:DeleteMessage sqs:GetQueueAttributes sqs:GetQueueUrl sqs:ReceiveMessage",
      "schedule": "dynamodb:Query s3:GetObject s3:ListBucket s3:PutObject",
      "search": "dynamodb:ConditionCheckItem dynamodb:DeleteItem sqs:SendMessage",
      "stream": "s3:ListBucket",
      "turn": "bedrock:InvokeModel s3:GetObjectVersion s3:ListBucketVersions sqs:DeleteMessage sqs:GetQueueAttributes sqs:GetQueueUrl sqs:ReceiveMessage",
    }
  `);
});

test('a call whose grant is taken out of the policy is refused, and reported', async () => {
  const { user, grants, services, poller, model } = await deploy();
  const alice = await user('alice');
  grants.turn = grants.turn.filter(({ action }) => action !== 'secretsmanager:GetSecretValue');

  await alice.send('Hello');
  await poller.idle();

  expect(model.requests).toEqual([]);
  expect(services.denied.splice(0)).toContainEqual(
    expect.stringMatching(/^turn secretsmanager:GetSecretValue/),
  );
});
