import { setTimeout as sleep } from "node:timers/promises";

/**
 * Starts a process again whenever it ends, and kills it after `lifeMs()`. `start` is given a serial
 * number. The returned function stops it in good order, and gives the numbers of those that were killed.
 */
export function keepRunning(start, lifeMs) {
  const killed = [];
  const over = new AbortController();
  const running = (async () => {
    for (let serial = 1; !over.signal.aborted; serial++) {
      const { stop, done } = await start(serial);
      const due = sleep(lifeMs(), "SIGKILL", over).catch(() => "SIGTERM");
      const signal = await Promise.race([due, done.then(() => sleep(500))]);
      if (signal === "SIGKILL") killed.push(serial);
      await stop(signal);
    }
  })();
  return async () => {
    over.abort();
    await running;
    return killed;
  };
}
