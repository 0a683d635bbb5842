import { useAction } from '../core/action.ts';
import { api, isLeaving } from '../core/api.ts';
import { signOut } from '../core/auth.ts';
import { Refusal } from '../core/explain.ts';
import { say } from '../core/say.ts';
import { ask } from '../parts/sheet.tsx';
import { Outcome } from '../parts/states.tsx';
import { signOutUnlessUnsent } from '../sign-out.ts';
import { exportAgent } from './export.ts';

/** A word must be typed, so that no stray tap can do this. */
function askToDeleteAccount(): Promise<unknown> {
  const word = say('account.word');
  return ask({
    title: say('account.ask'),
    detail: say('account.erases'),
    label: say('account.typeWord', { word }),
    verb: say('account.delete'),
    name: 'word',
    async save(typed) {
      if (typed.toLowerCase() !== word.toLowerCase()) throw new Refusal(say('account.typeWord', { word }));
      // Any later request would make the account again.
      isLeaving.set(true);
      await api.call('DELETE /v1/me').catch((error: unknown) => {
        isLeaving.set(false);
        throw error;
      });
      await signOut();
    },
  });
}

export function YourData({ agent }: { agent: string }) {
  const action = useAction();
  return (
    <div class="card">
      <div class="setting">
        <span>{say('account.exportAbout')}</span>
        <button
          type="button"
          disabled={action.isBusy}
          onClick={() => action.run(() => exportAgent(agent), say('common.saved'))}
        >
          {say('account.export')}
        </button>
      </div>
      <Outcome of={action} />
      <div class="row">
        <button type="button" onClick={signOutUnlessUnsent}>
          {say('account.signOut')}
        </button>
        <button type="button" class="danger end" onClick={askToDeleteAccount}>
          {say('account.delete')}
        </button>
      </div>
    </div>
  );
}
