import { useEffect, useRef, useState } from "react";
import { version } from "./live.ts";
import type { Told } from "./remedies.ts";
import { problemOf } from "./session.ts";

export interface Data<T> {
  /** The latest that was loaded. It stays while the next is fetched, and if that fails. */
  readonly value: T | undefined;
  readonly problem: Told | null;
}

/** Loads again whenever `stamp` changes, one request at a time. With none, whenever any run changes. */
export function useData<T>(load: () => Promise<T>, stamp?: string): Data<T> {
  const [data, setData] = useState<Data<T>>({ value: undefined, problem: null });
  const live = version.use();
  const wanted = stamp === undefined || data.problem ? `${stamp}:${live}` : stamp;
  const job = useRef({ load, isBusy: false, isStale: false }).current;
  job.load = load;
  // biome-ignore lint/correctness/useExhaustiveDependencies: `wanted` stands for all that `load` reads
  useEffect(() => {
    job.isStale = true;
    if (job.isBusy) return;
    job.isBusy = true;
    void (async () => {
      while (job.isStale) {
        job.isStale = false;
        await job.load().then(
          (value) => setData({ value, problem: null }),
          (error) => setData(({ value }) => ({ value, problem: problemOf(error) })),
        );
      }
      job.isBusy = false;
    })();
  }, [wanted, job]);
  return data;
}

/** As `useData`, and also whenever any run changes. */
export function useLiveData<T>(load: () => Promise<T>, stamp: string): Data<T> {
  return useData(load, `${stamp}:${version.use()}`);
}
