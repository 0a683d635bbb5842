import { hasUnsentMessages } from './chat/outbox.ts';
import { signOut } from './core/auth.ts';
import { kept } from './core/kept.ts';
import { say } from './core/say.ts';
import { confirm } from './parts/sheet.tsx';

/** Signing out erases what the device keeps, so the user is asked if any of that is not yet sent. */
export async function signOutUnlessUnsent(): Promise<void> {
  const wouldLose = hasUnsentMessages() || kept.names('draft/').length > 0;
  if (!wouldLose || (await confirm(say('signOut.ask'), say('signOut.verb'), say('signOut.unsent'))))
    await signOut();
}
