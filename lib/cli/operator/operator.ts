import pMap from 'p-map';
import { listAgents } from '../../core/accounts/agents.ts';
import { isSuspended, setSuspended } from '../../core/accounts/suspension.ts';
import { readAccount } from '../../core/budget/account.ts';
import type { Feature, LoadApp } from '../../core/feature.ts';
import { deleteAccount } from '../../core/lifecycle/delete-account.ts';
import { restoreUser } from '../../core/lifecycle/restore.ts';
import { withCore } from '../../core/parts.ts';
import { putChanged } from '../../core/runs/changes.ts';
import { readSettings } from '../../core/runs/settings.ts';
import { takeDeadLetters } from '../../platform/aws/operations/dead-letters.ts';
import { type Deployment, openDeployment } from '../../platform/aws/operations/deployment.ts';
import { openTable, usersIn } from '../../platform/aws/operations/table-scan.ts';
import { type PoolUser, UserPool } from '../../platform/aws/operations/user-pool.ts';
import { iso } from '../../platform/clock.ts';
import { setPaused } from '../../platform/pausing.ts';
import { userScope } from '../../platform/user-scope.ts';
import { Refused } from '../client.ts';
import { columns, print } from '../print.ts';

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
  readonly #features: Feature[];

  private constructor(deployment: Deployment, options: OperatorOptions, features: Feature[]) {
    const { UserPoolId, UserPoolClientId } = deployment.outputs;
    this.deployment = deployment;
    this.pool = UserPoolId && UserPoolClientId ? new UserPool(UserPoolId, UserPoolClientId) : undefined;
    this.#options = options;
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
    console.log(await this.#requirePool().signIn(email, password));
  }

  /** Lists the users with what each has spent, the highest monthly spend first. */
  async list(): Promise<void> {
    const { platform, variables } = this.deployment;
    const settings = readSettings(variables);
    const describe = async (known: PoolUser) => {
      const user = userScope(platform, known.id);
      const [{ tally }, suspended] = await Promise.all([readAccount(user, settings), isSuspended(user)]);
      return { ...known, suspended, dayUsd: tally.day.usd, monthUsd: tally.month.usd };
    };

    const all =
      this.pool?.all() ?? (await usersIn(variables.WAKEFUL_TABLE ?? '')).map((id) => ({ id, email: '' }));
    const items = (await pMap(all, describe, { concurrency: CONCURRENCY })).sort(
      (a, b) => b.monthUsd - a.monthUsd,
    );

    const rows = items.map(({ id, email, suspended, dayUsd, monthUsd }) => [
      id,
      email,
      `$${dayUsd.toFixed(2)} today`,
      `$${monthUsd.toFixed(2)} this month`,
      suspended ? 'suspended' : '',
    ]);
    print(this.#options, { items }, rows.length > 0 ? columns(rows) : ['There are no users.']);
  }

  async suspend(name: string, suspended: boolean): Promise<void> {
    const id = await this.#idOf(name);
    await setSuspended(userScope(this.deployment.platform, id), suspended);
    await this.pool?.setEnabled(name, !suspended);
    print(this.#options, { id, suspended }, [
      `${name} is ${suspended ? 'suspended' : 'no longer suspended'}.`,
    ]);
  }

  async delete(name: string): Promise<void> {
    const id = await this.#idOf(name);
    await this.erase(id, name);
    print(this.#options, { id }, [
      `Erased ${name}.${this.pool ? '' : ' They stay suspended; remove them at your issuer too.'}`,
    ]);
  }

  /** The suspension comes first and stays, because the user's tokens are valid for up to an hour more. */
  async erase(id: string, name: string): Promise<void> {
    const user = userScope(this.deployment.platform, id);
    await setSuspended(user, true);
    await deleteAccount(user, this.#features);
    await this.pool?.remove(name);
  }

  async pause(paused: boolean): Promise<void> {
    await setPaused(this.deployment.platform, paused);
    print(this.#options, { paused }, [
      paused
        ? 'Background work stops within ten seconds. Chat, fixed-text reminders and deliveries go on.'
        : 'Background work goes on at the next sweep.',
    ]);
  }

  /** The functions cannot list users, so only the operator can reach an agent that has nothing pending. */
  async refresh(): Promise<void> {
    const { platform, variables } = this.deployment;
    const refresh = async (id: string) => {
      const user = userScope(platform, id);
      const agents = (await isSuspended(user)) ? [] : await listAgents(user);
      for (const agent of agents) await user.records.commit([putChanged(user, agent.id)]);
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

  async #idOf(name: string): Promise<string> {
    const id = this.pool ? (await this.pool.find(name))?.id : name;
    if (!id) throw new Refused(`There is no user ${name}.`);
    return id;
  }

  #requirePool(): UserPool {
    if (this.pool) return this.pool;
    throw new Refused('This tenant has its own issuer. Users are added there, and sign in there.');
  }
}
