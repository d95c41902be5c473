const started: { stop(): Promise<void> }[] = [];

/** Makes a function that starts the thing on first use and then gives the same one until the mocha run ends. */
export function shared<T extends { stop(): Promise<void> }>(start: () => Promise<T>): () => Promise<T> {
  let thing: Promise<T> | undefined;
  return () =>
    (thing ??= start().then((running) => {
      started.push(running);
      return running;
    }));
}

/** The root hook, loaded by `.mocharc.json`. */
export const mochaHooks = {
  async afterAll() {
    while (started.length) await started.pop().stop();
  },
};
