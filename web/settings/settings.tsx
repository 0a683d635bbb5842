import { signOut } from '../core/auth.ts';
import { useAction } from '../core/data.ts';
import type { ScreenProps } from '../core/place.ts';
import { Outcome, Section } from '../parts/states.tsx';
import { Agents } from './agents.tsx';
import { Connectors } from './connectors.tsx';
import { exportAgent } from './export.ts';
import { Channels, Push } from './notifications.tsx';
import { PastedKeys } from './pasted-keys.tsx';
import { Profile } from './profile.tsx';
import { ServiceRequests } from './service-requests.tsx';
import { Services } from './services.tsx';
import { Spending } from './spending.tsx';
import { Trust } from './trust.tsx';

export function Settings({ agent }: ScreenProps) {
  const action = useAction();
  return (
    <>
      <PastedKeys agent={agent} />
      <ServiceRequests agent={agent} />
      <Section title="You">
        <Profile />
      </Section>
      <Section title="Notifications">
        <Push />
        <Channels agent={agent} />
      </Section>
      <Section title="Spending">
        <Spending />
      </Section>
      <Section title="What this agent may do">
        <Trust agent={agent} />
      </Section>
      <Section title="Services">
        <Services agent={agent} />
      </Section>
      <Section title="Connectors">
        <Connectors agent={agent} />
      </Section>
      <Section title="Agents">
        <Agents />
      </Section>
      <Section title="Your data">
        <div class="card">
          <p>
            This agent’s files, tasks, schedules and conversations, as a zip that <code>wakeful import</code>{' '}
            reads.
          </p>
          <div class="row">
            <button
              type="button"
              disabled={action.isBusy}
              onClick={() => action.run(() => exportAgent(agent), 'Saved.')}
            >
              Export
            </button>
            <button type="button" class="end" onClick={signOut}>
              Sign out
            </button>
          </div>
          <Outcome of={action} />
        </div>
      </Section>
    </>
  );
}
