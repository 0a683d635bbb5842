import { useRef, useState } from 'preact/hooks';
import { catchUp } from './api.ts';
import { explain } from './explain.ts';

type Work = () => Promise<unknown>;

export interface Action {
  isBusy: boolean;
  problem: string | undefined;
  /** What the last piece of work said of itself. */
  outcome: string | undefined;
  /** For a button: a second tap does nothing while the first is at work. Resolves to whether the work was done. */
  run(work: Work, outcome?: string, form?: HTMLFormElement): Promise<boolean>;
  /** For a control that saves as it changes: each change waits its turn, and a failure stays in view. */
  queue(work: Work, outcome?: string): Promise<boolean>;
  /** Takes the last problem or outcome out of view. */
  clear(): void;
}

/** Work that the user has asked for, with its outcome kept to be shown. */
export function useAction(): Action {
  const [state, setState] = useState<{ isBusy?: boolean; problem?: string; outcome?: string }>({});
  const { current: line } = useRef({ length: 0, last: Promise.resolve(true), problem: '' });

  const queue: Action['run'] = (work, outcome, form) => {
    const isFirst = line.length++ === 0;
    if (isFirst) line.problem = '';
    setState({ isBusy: true });
    const attempt = async () => {
      try {
        await work();
        await catchUp();
        return true;
      } catch (error) {
        line.problem = explain(error, form);
        return false;
      } finally {
        if (--line.length === 0) setState(line.problem ? { problem: line.problem } : { outcome });
      }
    };
    // The first starts within the tap, which a browser requires of a permission prompt or a new window.
    line.last = isFirst ? attempt() : line.last.then(attempt);
    return line.last;
  };
  return {
    isBusy: state.isBusy ?? false,
    problem: state.problem,
    outcome: state.outcome,
    run: async (...given) => line.length === 0 && queue(...given),
    queue,
    clear: () => setState((last) => (last.problem || last.outcome ? {} : last)),
  };
}
