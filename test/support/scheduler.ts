import assert from 'node:assert/strict';
import {
  DeleteScheduleCommand,
  GetScheduleCommand,
  paginateListSchedules,
  SchedulerClient,
} from '@aws-sdk/client-scheduler';

/** moto stores any schedule and fires none. This holds each to the service's documented rules, soonest first. */
export async function armedTimers(variables) {
  const client = new SchedulerClient();
  const GroupName = variables.WAKEFUL_SCHEDULE_GROUP;
  const timers = [];
  for await (const { Schedules } of paginateListSchedules({ client }, { GroupName })) {
    for (const { Name } of Schedules) {
      const schedule = await client.send(new GetScheduleCommand({ Name, GroupName }));
      const {
        ScheduleExpression,
        ScheduleExpressionTimezone,
        FlexibleTimeWindow,
        ActionAfterCompletion,
        Target,
      } = schedule;
      assert.match(Name, /^[\w.-]{1,64}$/);
      assert.match(ScheduleExpression, /^at\(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\)$/);
      assert.deepEqual(
        [
          ScheduleExpressionTimezone,
          FlexibleTimeWindow.Mode,
          ActionAfterCompletion,
          Target.Arn,
          Target.RoleArn,
        ],
        [
          'UTC',
          'OFF',
          'DELETE',
          variables.WAKEFUL_SCHEDULE_FUNCTION_ARN,
          variables.WAKEFUL_SCHEDULE_ROLE_ARN,
        ],
      );
      assert.ok(Target.RetryPolicy.MaximumEventAgeInSeconds >= 60);
      timers.push({
        Name,
        at: Date.parse(`${schedule.ScheduleExpression.slice(3, -1)}Z`),
        timer: JSON.parse(schedule.Target.Input),
      });
    }
  }
  return timers.sort((a, b) => a.at - b.at);
}

/** The events of the schedules whose time has come, which are deleted as the service would. */
export async function takeTimers(variables, now) {
  const due = (await armedTimers(variables)).filter(({ at }) => at <= now);
  for (const { Name } of due)
    await new SchedulerClient().send(
      new DeleteScheduleCommand({ Name, GroupName: variables.WAKEFUL_SCHEDULE_GROUP }),
    );
  return due.map(({ timer }) => timer);
}
