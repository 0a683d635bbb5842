import { AgentRecord, ClosingRecord } from './accounts/agents.ts';
import { AnnouncementRecord } from './accounts/announcements.ts';
import { MemberRecord } from './accounts/directory.ts';
import { PlanRecord } from './accounts/plans.ts';
import { ProfileRecord } from './accounts/profile.ts';
import { SuspensionRecord } from './accounts/suspension.ts';
import { TrailRecord } from './accounts/trail.ts';
import { dropOldUploads, UploadRecord } from './attachments/uploads.ts';
import { UsageRecord } from './budget/account.ts';
import { budgetHealth } from './budget/caps.ts';
import { OccurrenceCostRecord, ScheduleCostRecord } from './budget/schedule-costs.ts';
import { TallyRecord } from './budget/tally.ts';
import type { Feature } from './feature.ts';
import { gatePart } from './gate/part.ts';
import { runsCheck, setupChecks } from './health/checks.ts';
import { ReceiptRecord } from './lifecycle/carrier.ts';
import { finishClosing } from './lifecycle/delete-account.ts';
import { finishDeleting } from './lifecycle/delete-agent.ts';
import { forgetJob } from './lifecycle/forget/forget.ts';
import { TombstoneRecord } from './lifecycle/forget/tombstones.ts';
import { finishRetiming, RetimeRecord } from './lifecycle/profile-changes.ts';
import { SlimmedRecord } from './lifecycle/tidy/slim-runs.ts';
import { askForTidying, TidyRecord, tidyJob } from './lifecycle/tidy/tidy.ts';
import { outboxPart } from './outbox/part.ts';
import { approvalsPart } from './questions/asking.ts';
import { chatPart, runsPart } from './runs/parts.ts';
import { AliasesRecord } from './workspace/aliases.ts';
import {
  ChangedRecord,
  ChangeRecord,
  FilesChangedRecord,
  IndexingRecord,
  SkillsChangedRecord,
} from './workspace/change-log.ts';
import { NameRecord } from './workspace/labelled-names.ts';

/** Returns the features together with the core's own parts, which use the same hooks. */
export function withCore(features: Feature[]): Feature[] {
  // Some parts call the hooks of all the others, so they are given this list before it is filled.
  const all: Feature[] = [];
  const capabilities = features.flatMap((feature) => feature.capabilities ?? []);
  all.push(
    {
      name: 'accounts',
      records: [
        ProfileRecord,
        AgentRecord,
        ClosingRecord,
        SuspensionRecord,
        RetimeRecord,
        PlanRecord,
        MemberRecord,
        TrailRecord,
        AnnouncementRecord,
      ],
      due: [finishRetiming(all)],
      checks: setupChecks(features),
    },
    ...features,
    outboxPart,
    approvalsPart,
    gatePart(capabilities),
    {
      name: 'budget',
      checks: [budgetHealth],
      records: [TallyRecord, UsageRecord, ScheduleCostRecord, OccurrenceCostRecord],
    },
    { name: 'uploads', due: [dropOldUploads], records: [UploadRecord] },
    { ...runsPart(all), checks: [runsCheck] },
    chatPart,
    {
      name: 'workspace',
      records: [
        ChangeRecord,
        IndexingRecord,
        ChangedRecord,
        FilesChangedRecord,
        SkillsChangedRecord,
        NameRecord,
        AliasesRecord,
      ],
    },
    {
      name: 'lifecycle',
      jobs: [forgetJob(all)],
      due: [finishDeleting(all), finishClosing(all)],
      runsInPause: true,
      records: [TombstoneRecord, ReceiptRecord],
    },
    {
      name: 'tidy',
      jobs: [tidyJob],
      records: [TidyRecord, SlimmedRecord],
      afterRun: askForTidying,
      onReset: askForTidying,
    },
  );
  return all;
}
