import { render } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { finishSignIn, followTokens, signedIn } from './core/auth.ts';
import { explain } from './core/explain.ts';
import { HOME, linkTo, place } from './core/place.ts';
import { language, locale } from './core/say.ts';
import { useShared } from './core/state.ts';
import { finishConnecting } from './settings/connecting.ts';
import { Shell } from './shell.tsx';
import { SignIn } from './sign-in.tsx';

function App({ problem }: { problem: string | undefined }) {
  const user = useShared(signedIn);
  const tag = useShared(language);
  useLayoutEffect(() => document.documentElement.setAttribute('lang', locale()), [tag]);
  // Every label changes with the language, so the key renders them all again.
  return user ? <Shell key={`${user}/${locale()}`} problem={problem} /> : <SignIn problem={problem} />;
}

async function start(): Promise<void> {
  const arrival = new URL(location.href);
  // A token or a code must not stay in the history.
  if (arrival.search || arrival.hash.startsWith('#token='))
    history.replaceState(null, '', HOME + linkTo(...place.value));
  await followTokens();
  const problem = await finishSignIn(arrival)
    .then(() => finishConnecting(arrival))
    .then(
      () => undefined,
      (error: unknown) => explain(error),
    );
  render(<App problem={problem} />, document.getElementById('app') ?? document.body);
}

/** The page's policy lets only this make a script's address. */
function workerUrl(): string {
  const url = 'service-worker.js';
  return (
    window.trustedTypes
      ?.createPolicy('service-worker', { createScriptURL: () => url })
      .createScriptURL(url) ?? url
  );
}

declare global {
  interface Window {
    trustedTypes?: {
      createPolicy<Rules>(name: string, rules: Rules): { createScriptURL(url: string): string };
    };
  }
}

addEventListener('hashchange', () => location.hash.startsWith('#token=') && location.reload());
// Without it the app works all the same, but for opening offline and notifications.
navigator.serviceWorker?.register(workerUrl()).catch(() => undefined);
void start();
