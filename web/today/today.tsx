import { say } from '../core/say.ts';
import { Section } from '../parts/states.tsx';
import { Approvals, usePendingApprovals } from './approval.tsx';
import { Coming } from './coming.tsx';
import { Inbox } from './inbox.tsx';

export function Today() {
  const held = usePendingApprovals();
  return (
    <div class="columns">
      <div>
        {held.length > 0 && (
          <Section title={say('today.waiting')}>
            <Approvals items={held} />
          </Section>
        )}
        <Coming />
      </div>
      <Section title={say('today.inbox')}>
        <Inbox />
      </Section>
    </div>
  );
}
