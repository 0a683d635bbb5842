import pMap from 'p-map';
import { agentIdsOf } from '../../core/accounts/agents.ts';
import { enrol } from '../../core/accounts/directory.ts';
import { readPlan } from '../../core/accounts/plans.ts';
import { isSuspended } from '../../core/accounts/suspension.ts';
import { readAccount } from '../../core/budget/account.ts';
import type { Feature, LoadApp } from '../../core/feature.ts';
import { inspectUser } from '../../core/health/inspect.ts';
import { reseal } from '../../core/health/secrets-check.ts';
import { administer, expel } from '../../core/lifecycle/administer.ts';
import { restoreUser } from '../../core/lifecycle/restore.ts';
import { withCore } from '../../core/parts.ts';
import { putChanged } from '../../core/runs/changes.ts';
import { readSettings, type Settings } from '../../core/runs/settings.ts';
import { takeDeadLetters } from '../../platform/aws/operations/dead-letters.ts';
import { type Deployment, openDeployment } from '../../platform/aws/operations/deployment.ts';
import { openTable, usersIn } from '../../platform/aws/operations/table-scan.ts';
import { UserPool } from '../../platform/aws/user-pool.ts';
import { iso } from '../../platform/clock.ts';
import { setPaused } from '../../platform/pausing.ts';
import type { PoolUser } from '../../platform/platform.ts';
import { type UserScope, userScope } from '../../platform/user-scope.ts';
import { Refused } from '../client.ts';
import { columns, print } from '../print.ts';
import { tableOf } from './tables.ts';

const CONCURRENCY = 16;

export interface OperatorOptions {
  tenant: string;
  /** The stack's name, if the operator's own CDK app chose one other than `Wakeful-TENANT`. */
  stack?: string;
  json: boolean;
}

/** The `wakeful admin` commands. They use the operator's AWS credentials, and not the API. */
export class Operator {
  readonly deployment: Deployment;
  readonly pool: UserPool | undefined;
  readonly #options: OperatorOptions;
  readonly #settings: Settings;
  readonly #features: Feature[];

  private constructor(deployment: Deployment, options: OperatorOptions, features: Feature[]) {
    const { UserPoolId } = deployment.outputs;
    this.deployment = deployment;
    this.pool = UserPoolId ? new UserPool(UserPoolId) : undefined;
    this.#options = options;
    this.#settings = readSettings(deployment.variables);
    this.#features = withCore(features);
  }

  static async open(options: OperatorOptions, loadApp: LoadApp): Promise<Operator> {
    const deployment = await openDeployment(options.stack ?? `Wakeful-${options.tenant}`);
    return new Operator(deployment, options, await loadApp());
  }

  async add(email: string, password: string | undefined): Promise<void> {
    const user = await this.#requirePool().add(email, password);
    print(this.#options, user, [
      `Added ${email} as ${user.id}.${password ? '' : ' Cognito has mailed them a temporary password.'}`,
    ]);
  }

  async signIn(email: string, password: string): Promise<void> {
    console.log(await this.tokenFor(email, password));
  }

  tokenFor(email: string, password: string): Promise<string> {
    return this.#requirePool().signIn(this.deployment.outputs.UserPoolClientId ?? '', email, password);
  }

  /** Lists the users with what each has spent, the highest monthly spend first. */
  async list(): Promise<void> {
    const { platform, variables } = this.deployment;
    const describe = async (known: PoolUser) => {
      const user = userScope(platform, known.id);
      const [{ tally, plan }, suspended] = await Promise.all([
        readAccount(user, this.#settings),
        isSuspended(user),
      ]);
      return { ...known, plan: plan?.name, suspended, dayUsd: tally.day.usd, monthUsd: tally.month.usd };
    };

    const all =
      this.pool?.all() ?? (await usersIn(variables.WAKEFUL_TABLE ?? '')).map((id) => ({ id, email: '' }));
    const items = (await pMap(all, describe, { concurrency: CONCURRENCY })).sort(
      (a, b) => b.monthUsd - a.monthUsd,
    );

    const rows = items.map(({ id, email, plan, suspended, dayUsd, monthUsd }) => [
      id,
      email,
      ...(plan ? [plan] : []),
      `$${dayUsd.toFixed(2)} today`,
      `$${monthUsd.toFixed(2)} this month`,
      suspended ? 'suspended' : '',
    ]);
    print(this.#options, { items }, rows.length > 0 ? columns(rows) : ['There are no users.']);
  }

  async suspend(name: string, suspended: boolean): Promise<void> {
    const user = await this.#scopeOf(name);
    await administer(user, this.#settings.plans, { suspended });
    print(this.#options, { id: user.id, suspended }, [
      `${name} is ${suspended ? 'suspended' : 'no longer suspended'}.`,
    ]);
  }

  async setPlan(name: string, plan: string | null): Promise<void> {
    const user = await this.#scopeOf(name);
    await administer(user, this.#settings.plans, { plan });
    const now = (await readPlan(user, this.#settings.plans))?.name ?? null;
    print(this.#options, { id: user.id, plan: now }, [
      now ? `${name} is on the plan ${now}.` : 'This tenant has no plans.',
    ]);
  }

  async inspect(name: string): Promise<void> {
    const user = await this.#scopeOf(name);
    if ((await agentIdsOf(user)).length === 0)
      throw new Refused(`${name} has no account yet, or has deleted it.`);
    const tables = await inspectUser(user, this.#features, this.#settings);
    print(
      this.#options,
      tables,
      Object.entries(tables).flatMap(([title, rows]) => tableOf(title, rows)),
    );
  }

  async delete(name: string): Promise<void> {
    this.#assertAllFeatures();
    const id = await this.#idOf(name);
    await this.erase(id);
    print(this.#options, { id }, [
      `Erased ${name}.${this.pool ? '' : ' They stay suspended; remove them at your issuer too.'}`,
    ]);
  }

  erase(id: string): Promise<void> {
    return expel(userScope(this.deployment.platform, id), this.#features);
  }

  async reseal(): Promise<void> {
    this.#assertAllFeatures();
    const { platform, variables } = this.deployment;
    const each = async (id: string) => ({ id, ...(await reseal(userScope(platform, id), this.#features)) });
    const all = await pMap(await usersIn(variables.WAKEFUL_TABLE ?? ''), each, { concurrency: CONCURRENCY });
    const resealed = all.reduce((sum, one) => sum + one.resealed, 0);
    const lost = all.flatMap(({ id, lost }) => lost.map((what) => ({ id, what })));
    print(this.#options, { resealed, lost }, [
      `Secrets sealed again with the first key: ${resealed}`,
      ...lost.map(({ id, what }) => `For ${id}, no key opens ${what}.`),
    ]);
    if (lost.length > 0) process.exitCode = 1;
  }

  async pause(paused: boolean): Promise<void> {
    await setPaused(this.deployment.platform, paused);
    print(this.#options, { paused }, [
      paused
        ? 'Background work stops within ten seconds. Chat, fixed-text reminders and deliveries go on.'
        : 'Background work goes on at the next sweep.',
    ]);
  }

  /** The functions cannot scan the table, so only the operator can reach a user whom an earlier release made. */
  async refresh(): Promise<void> {
    const { platform, variables } = this.deployment;
    const refresh = async (id: string) => {
      const user = userScope(platform, id);
      const all = await agentIdsOf(user);
      if (all.length > 0) await enrol(user);
      const agents = (await isSuspended(user)) ? [] : all;
      for (const agent of agents) await user.records.commit([putChanged(user, agent)]);
      return agents.length;
    };
    const counts = await pMap(await usersIn(variables.WAKEFUL_TABLE ?? ''), refresh, {
      concurrency: CONCURRENCY,
    });
    const agents = counts.reduce((sum, count) => sum + count, 0);
    print(this.#options, { agents }, [`Agents that will look at their files again: ${agents}`]);
  }

  async deadLetters(redrive: boolean): Promise<void> {
    const { outputs, platform } = this.deployment;
    const queues = [outputs.ChatDeadLetters, outputs.BackgroundDeadLetters];
    const items = (
      await Promise.all(queues.map((url) => takeDeadLetters(url, redrive ? platform.queue : undefined)))
    ).flat();

    const rows = items.map(({ sentAt, ring }) => [
      sentAt,
      ring?.user ?? 'not a ring',
      ring?.agent ?? '',
      ring ? ('session' in ring ? ring.session : ring.key) : '',
    ]);
    print(this.#options, { items }, [
      ...columns(rows),
      `${redrive ? 'Rung again' : 'Dead letters'}: ${items.length}`,
    ]);
  }

  async restore(table: string, takenAt: number, name: string | undefined): Promise<void> {
    this.#assertAllFeatures();
    const { platform, variables } = this.deployment;
    if (table === variables.WAKEFUL_TABLE)
      throw new Refused('--from: that is the live table. Give the one that the backup was restored to.');
    const [backup, present] = [{ table: openTable(table), takenAt }, await usersIn(table)];
    const ids = name === undefined ? present : [await this.#idOf(name)];
    if (!ids.every((id) => present.includes(id))) throw new Refused(`${table} holds nothing of ${name}.`);

    const restore = async (id: string) => ({
      id,
      ...(await restoreUser(platform, this.#features, backup, id)),
    });
    const items = await pMap(ids, restore, { concurrency: 4 });
    const skipped = items.flatMap(({ id, erasedAt }) =>
      erasedAt ? `Left ${id} as they are: they erased something at ${iso(erasedAt)}.` : [],
    );
    print(this.#options, { items }, [`Restored users: ${items.length - skipped.length}`, ...skipped]);
  }

  async #scopeOf(name: string): Promise<UserScope> {
    return userScope(this.deployment.platform, await this.#idOf(name));
  }

  async #idOf(name: string): Promise<string> {
    const id = this.pool ? (await this.pool.find(name))?.id : name;
    if (!id) throw new Refused(`There is no user ${name}.`);
    return id;
  }

  /** Without the tenant's own features, their records and secrets would be passed over. */
  #assertAllFeatures(): void {
    const { OwnFeatures } = this.deployment.outputs;
    if (OwnFeatures && !process.env.WAKEFUL_FEATURES)
      throw new Refused(
        `This tenant has features of its own. Run this in its project, with WAKEFUL_FEATURES=${OwnFeatures}.`,
      );
  }

  #requirePool(): UserPool {
    if (this.pool) return this.pool;
    throw new Refused('This tenant has its own issuer. Users are added there, and sign in there.');
  }
}
