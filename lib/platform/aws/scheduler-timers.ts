import {
  ConflictException,
  CreateScheduleCommand,
  DeleteScheduleCommand,
  ResourceNotFoundException,
  type SchedulerClient,
} from '@aws-sdk/client-scheduler';
import { type Clock, iso, MINUTE, SECOND } from '../clock.ts';
import { derivedId } from '../ids.ts';
import type { Timer, Timers } from '../platform.ts';
import { outage } from './aws-errors.ts';

/** Scheduler fires within a minute. After this long, the sweep treats the timer as lost. */
const REPAIR_AFTER_MS = 5 * MINUTE;

/** What Scheduler does with a time that has passed is not documented, so a timer this near is left to the sweep. */
const LEAST_NOTICE_MS = 10 * SECOND;

export interface SchedulerTarget {
  group: string;
  functionArn: string;
  roleArn: string;
}

/** Each timer is a one-shot schedule that deletes itself. Our code does the cron and the zones. */
export class SchedulerTimers implements Timers {
  readonly #client: SchedulerClient;
  readonly #clock: Clock;
  readonly #target: SchedulerTarget;

  constructor(client: SchedulerClient, clock: Clock, target: SchedulerTarget) {
    this.#client = client;
    this.#clock = clock;
    this.#target = target;
  }

  async arm(timer: Timer): Promise<number> {
    if (timer.at - this.#clock.now() < LEAST_NOTICE_MS) return timer.at;

    const command = new CreateScheduleCommand({
      ...this.#name(timer),
      // An `at` expression takes no zone suffix and no milliseconds.
      ScheduleExpression: `at(${iso(Math.ceil(timer.at / SECOND) * SECOND).slice(0, 19)})`,
      ScheduleExpressionTimezone: 'UTC',
      FlexibleTimeWindow: { Mode: 'OFF' },
      ActionAfterCompletion: 'DELETE',
      Target: {
        Arn: this.#target.functionArn,
        RoleArn: this.#target.roleArn,
        Input: JSON.stringify(timer),
        RetryPolicy: { MaximumEventAgeInSeconds: REPAIR_AFTER_MS / SECOND, MaximumRetryAttempts: 3 },
      },
    });
    await this.#client.send(command).catch((error: unknown) => {
      if (!(error instanceof ConflictException)) throw outage('Scheduler', error);
    });
    return timer.at + REPAIR_AFTER_MS;
  }

  async disarm(timer: Timer): Promise<void> {
    await this.#client.send(new DeleteScheduleCommand(this.#name(timer))).catch((error: unknown) => {
      if (!(error instanceof ResourceNotFoundException)) throw outage('Scheduler', error);
    });
  }

  #name({ user, key, at }: Timer) {
    return { Name: derivedId(user, key, at), GroupName: this.#target.group };
  }
}
