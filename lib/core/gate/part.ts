import type { RecordType } from '../../platform/record-type.ts';
import type { Behaviour } from '../runs/behaviour.ts';
import type { BriefingSection } from '../runs/briefing.ts';
import { ActionRecord } from './audit.ts';
import { permissionsBriefing } from './briefing.ts';
import { GrantRecord } from './grants.ts';
import { restrictTool } from './limits.ts';
import { ReadingRecord } from './readings.ts';
import { WaiverRecord } from './waivers.ts';

export function gatePart(capabilities: string[]): Behaviour<BriefingSection[]> & { records: RecordType[] } {
  return {
    name: 'gate',
    tools: [restrictTool(capabilities)],
    records: [GrantRecord, ActionRecord, ReadingRecord, WaiverRecord],
    load: permissionsBriefing,
    onWake: async (_, briefing) => ({ briefing }),
  };
}
