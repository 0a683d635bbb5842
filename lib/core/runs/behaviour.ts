import type { Setback } from '../../platform/clock-watch.ts';
import type { Write } from '../../platform/record-type.ts';
import type { DueHandler } from '../../platform/sweep.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import type { Profile } from '../accounts/profile.ts';
import type { Sealed } from '../accounts/sealed.ts';
import type { Facts } from '../accounts/trail.ts';
import type {
  AgentContext,
  CompactContext,
  Contribution,
  EndContext,
  LoadContext,
  WakeContext,
} from './contexts.ts';
import type { Provision } from './extension-point.ts';
import type { HealthCheck } from './health-check.ts';
import type { Job, JobContext, UserJob } from './job.ts';
import type { SessionRef } from './keys.ts';
import type { RunKind } from './kinds.ts';
import type { Via } from './run.ts';
import type { CheckedCall, Tool, ToolContext, ToolResult } from './tool.ts';

/**
 * The part of a feature that the loop, the jobs and the sweep call. They know no feature by name. A hook can run
 * again after a crash, so what must happen once belongs in the writes that it returns.
 */
export interface Behaviour<Loaded = unknown> {
  /** The name of the feature's folder. */
  name: string;
  tools?: Tool[];
  /** Lists the tools that the owner has added, each as `ID/TOOL`. */
  addedTools?(context: AgentContext): Promise<string[]>;
  due?: DueHandler[];
  jobs?: Job[];
  /** Jobs that belong to no agent. They go on in a pause. */
  userJobs?: UserJob[];
  /** The feature's `due` handlers and `jobs` go on while the operator has paused background work. */
  runsInPause?: boolean;
  /** The handlers that go on in a pause, for a feature of which only a part calls no model. */
  dueInPause?: DueHandler[];
  kinds?: RunKind[];
  checks?: HealthCheck[];
  /** Every secret of the user's that the feature has sealed, for the doctor and for a change of the data key. */
  sealed?(user: UserScope, agents: string[]): Promise<Sealed[]>;
  /** Tables for an operator who supports this user, by name. They hold none of the user's words. */
  inspect?(user: UserScope, agents: string[]): Promise<Record<string, Facts[]>>;
  /** What the feature adds to the extension points of those that it depends on. */
  provides?: Provision[];

  /**
   * Reads what `onWake` needs. All features load at once, in parallel with the claim on the session, so this must
   * change nothing.
   */
  load?(context: LoadContext): Promise<Loaded>;
  /** Runs before a message is shown to the model. */
  onWake?(context: WakeContext, loaded: Loaded): Promise<Contribution | undefined>;
  /** Runs beside a turn whose message came from a chat service, until the signal aborts. Its failure is ignored. */
  whileAnswering?(
    context: Pick<JobContext, 'user' | 'settings' | 'features' | 'signal'>,
    via: Via,
  ): Promise<void>;
  /** Runs after the gate has allowed the call. A result stands in for the tool's, and the tool is not run. */
  beforeTool?(call: CheckedCall, context: ToolContext): Promise<ToolResult | undefined>;
  afterTool?(call: CheckedCall, result: ToolResult, context: ToolContext): Promise<ToolResult | undefined>;
  /** Runs when the context must shrink. It gives the summary that takes the place of the older messages. */
  onCompact?(
    context: CompactContext,
  ): Promise<Pick<Contribution, 'summary' | 'notices' | 'writes'> | undefined>;
  afterRun?(context: EndContext): Promise<Pick<Contribution, 'notices' | 'writes'> | undefined>;
  /**
   * Runs instead of `afterRun` for a run that could not begin or kept killing its worker. It must read nothing, as a
   * read may be the cause.
   */
  onAbandon?(
    context: SessionRef &
      Pick<EndContext, 'user' | 'runId' | 'via' | 'outcome' | 'origin' | 'words' | 'approvedCalls'>,
  ): Write[];
  /** Runs when a session is reset. */
  onReset?(context: SessionRef & { user: UserScope }): Promise<Pick<Contribution, 'writes'> | undefined>;

  /** Runs soon after a change to the agent's files, or to anything else that it may be waiting on. */
  onChange?(context: JobContext): Promise<void>;
  /** Returns writes to commit with a change to the user's settings. */
  onProfileChange?(user: UserScope, profile: Profile): Promise<Write[]>;
  /** Runs for each agent after such a change, to time again what was timed by the old settings. */
  onRetime?(context: AgentContext, profile: Profile): Promise<Write[]>;
  /** Runs when the clock is set back, for an agent that had given something up as too late. */
  onClockSetback?(context: AgentContext, setback: Setback): Promise<void>;
}

export function toolsIn(features: Behaviour[]): Tool[] {
  return features.flatMap((feature) => feature.tools ?? []);
}
