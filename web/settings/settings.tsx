import type { ScreenProps } from '../core/place.ts';
import { say } from '../core/say.ts';
import { Panes, useWide } from '../parts/panes.tsx';
import { Section } from '../parts/states.tsx';
import { Agents } from './agents.tsx';
import { Connectors } from './connectors.tsx';
import { Channels, Push } from './notifications.tsx';
import { PastedKeys } from './pasted-keys.tsx';
import { Profile } from './profile.tsx';
import { ServiceRequests } from './service-requests.tsx';
import { Services } from './services.tsx';
import { Spending } from './spending.tsx';
import { Trust } from './trust.tsx';
import { YourData } from './your-data.tsx';

function Notifications({ agent }: { agent: string }) {
  return (
    <>
      <Push />
      <Channels agent={agent} />
    </>
  );
}

const SECTIONS = [
  ['you', Profile],
  ['notifications', Notifications],
  ['spending', Spending],
  ['trust', Trust],
  ['services', Services],
  ['connectors', Connectors],
  ['agents', Agents],
  ['data', YourData],
] as const;

export function Settings({ agent }: ScreenProps) {
  const show = (name: string) => document.getElementById(name)?.scrollIntoView();
  const contents = (
    <nav class="choices contents" aria-label={say('settings.sections')}>
      {SECTIONS.map(([name]) => (
        <button key={name} type="button" onClick={() => show(`settings-${name}`)}>
          {say(`settings.${name}`)}
        </button>
      ))}
    </nav>
  );
  return (
    <Panes
      opened="settings"
      hint=""
      list={useWide() && contents}
      detail={
        <>
          <PastedKeys agent={agent} />
          <ServiceRequests agent={agent} />
          {SECTIONS.map(([name, Part]) => (
            <Section key={name} id={`settings-${name}`} title={say(`settings.${name}`)}>
              <Part agent={agent} />
            </Section>
          ))}
        </>
      }
    />
  );
}
