import { findIssuer, signInWithToken, startSignIn } from './core/auth.ts';
import { submitted, useAction, useData } from './core/data.ts';
import { Loaded, Outcome } from './parts/states.tsx';

export function SignIn({ problem }: { problem: string | undefined }) {
  const data = useData('issuer', [], async () => ({ issuer: await findIssuer() }));
  const action = useAction();
  return (
    <main class="sign-in">
      <img src="icon.svg" alt="" width="72" height="72" />
      <h1>Wakeful</h1>
      <p class="quiet">An agent that remembers, follows up and speaks first.</p>
      <Loaded data={data}>
        {({ issuer }) =>
          issuer ? (
            <button type="button" class="primary" onClick={() => action.run(() => startSignIn(issuer))}>
              Sign in
            </button>
          ) : (
            <form
              class="card"
              onSubmit={submitted((field) => action.run(() => signInWithToken(field('token'))))}
            >
              <p>
                Open the link that the server printed, or paste the token from{' '}
                <code>npx wakeful token me</code>.
              </p>
              <label>
                Token
                <input name="token" type="password" autocomplete="off" required />
              </label>
              <button type="submit" class="primary">
                Sign in
              </button>
            </form>
          )
        }
      </Loaded>
      <Outcome of={{ ...action, problem: action.problem ?? problem }} />
    </main>
  );
}
