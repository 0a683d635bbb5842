import { useLayoutEffect, useState } from 'preact/hooks';

/** A value outside any component, which components can follow. */
export class State<T> {
  #value: T;
  readonly #listeners = new Set<() => void>();

  constructor(value: T) {
    this.#value = value;
  }

  get value(): T {
    return this.#value;
  }

  set(value: T): void {
    this.#value = value;
    for (const listener of this.#listeners) listener();
  }

  listen(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }
}

export function useShared<T>(state: State<T>): T {
  const [, setSeen] = useState({ value: state.value });
  useLayoutEffect(() => state.listen(() => setSeen({ value: state.value })), [state]);
  return state.value;
}
