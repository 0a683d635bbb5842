import { useAction } from './core/action.ts';
import { findIssuer, hasExpired, signInWithToken, startSignIn } from './core/auth.ts';
import { useData } from './core/data.ts';
import { say } from './core/say.ts';
import { useShared } from './core/state.ts';
import { APP_NAME } from './core/words.ts';
import { Form } from './parts/form.tsx';
import { Loaded, Outcome } from './parts/states.tsx';

export function SignIn({ problem }: { problem: string | undefined }) {
  const data = useData('issuer', [], async () => ({ issuer: await findIssuer() }));
  const [action, isExpired] = [useAction(), useShared(hasExpired)];
  return (
    <main class="sign-in">
      <img src="icon.svg" alt="" width="72" height="72" />
      <h1>{APP_NAME}</h1>
      <p class="quiet">{say('signIn.tagline')}</p>
      {isExpired && (
        <p class="note" role="alert">
          {say('signIn.expired')}
        </p>
      )}
      <Loaded data={data}>
        {({ issuer }) =>
          issuer ? (
            <button type="button" class="primary" onClick={() => action.run(() => startSignIn(issuer))}>
              {say('signIn.verb')}
            </button>
          ) : (
            <Form class="card" action={action} onSubmit={(field) => signInWithToken(field('token'))}>
              <p>
                {say('signIn.how')} <code>npx wakeful token me</code>
              </p>
              <label>
                {say('signIn.token')}
                <input name="token" type="password" autocomplete="off" required />
              </label>
              <button type="submit" class="primary">
                {say('signIn.verb')}
              </button>
            </Form>
          )
        }
      </Loaded>
      <Outcome of={{ ...action, problem: action.problem ?? problem }} />
    </main>
  );
}
