import { useEffect, useState } from 'preact/hooks';
import { ApiError, type Change, Unreachable } from '../../lib/client/index.ts';
import { catchUp, changes } from './api.ts';

export interface Data<T> {
  value: T | undefined;
  error: unknown;
  reload(): void;
}

/** Loads again when `key` is new or one of the topics changes. Meanwhile, and after a failure, it keeps what it had. */
export function useData<T>(key: string, topics: Change['what'][], load: () => Promise<T>): Data<T> {
  const [state, setState] = useState<{ key?: string; value?: T; error?: unknown }>({});
  const [round, setRound] = useState(0);
  const reload = () => setRound((last) => last + 1);
  useEffect(() => {
    let [isCurrent, isLost] = [true, false];
    load().then(
      (value) => isCurrent && setState({ key, value }),
      (error: unknown) => {
        isLost = !(error instanceof ApiError) || error.status >= 429;
        if (isCurrent) setState((last) => ({ ...(last.key === key && last), key, error }));
      },
    );
    const stop = changes.listen(
      () => (isLost || changes.value.some(({ what }) => topics.includes(what))) && reload(),
    );
    return () => {
      isCurrent = false;
      stop();
    };
  }, [key, round]);
  const { value, error } = state.key === key ? state : {};
  return { value, error, reload };
}

export function explain(error: unknown): string {
  if (error instanceof Unreachable) return 'The server cannot be reached.';
  return error instanceof Error ? error.message : 'Something went wrong.';
}

export interface Action {
  isBusy: boolean;
  problem: string | undefined;
  /** What the last piece of work said of itself. */
  outcome: string | undefined;
  run(work: () => Promise<unknown>, outcome?: string): Promise<void>;
}

/** For what a button does: one at a time, with its failure kept to be shown. */
export function useAction(): Action {
  const [state, setState] = useState<{ isBusy?: boolean; problem?: string; outcome?: string }>({});
  return {
    isBusy: state.isBusy ?? false,
    problem: state.problem,
    outcome: state.outcome,
    async run(work, outcome) {
      if (state.isBusy) return;
      setState({ isBusy: true });
      try {
        await work();
        await catchUp();
        setState({ outcome });
      } catch (error) {
        setState({ problem: explain(error) });
      }
    },
  };
}

/** Handles a form's submission, with its fields by name. */
export function submitted(handle: (field: (name: string) => string, form: HTMLFormElement) => unknown) {
  return (event: SubmitEvent & { currentTarget: HTMLFormElement }) => {
    event.preventDefault();
    const fields = new FormData(event.currentTarget);
    handle((name) => String(fields.get(name) ?? '').trim(), event.currentTarget);
  };
}
