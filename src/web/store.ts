import { useSyncExternalStore } from "react";

export interface Store<T> {
  get(): T;
  set(value: T): void;
  /** The value, in a component that is drawn again when it changes. */
  use(): T;
}

export function store<T>(initial: T): Store<T> {
  let value = initial;
  const listeners = new Set<() => void>();
  const subscribe = (listener: () => void): (() => void) => {
    listeners.add(listener);
    return () => listeners.delete(listener);
  };
  const get = (): T => value;
  // biome-ignore lint/correctness/noComponentHookFactories: each store is made once, by a module
  function useValue(): T {
    return useSyncExternalStore(subscribe, get);
  }
  return {
    get,
    use: useValue,
    set(next) {
      value = next;
      for (const listener of listeners) listener();
    },
  };
}
