import { createHash } from 'node:crypto';

/** Random choices that repeat for a seed. */
export function dice(seed: string) {
  let drawn = 0;
  const next = () => createHash('sha256').update(`${seed}/${drawn++}`).digest().readUInt32BE() / 2 ** 32;
  const between = (low, high) => low + Math.floor(next() * (high - low + 1));
  const chance = (odds) => next() < odds;
  return {
    between,
    chance,
    pick: (...choices) => choices[between(0, choices.length - 1)],
    /** Undefined leaves the field out of the JSON. */
    maybe: (odds, make) => (chance(odds) ? make() : undefined),
    some: (low, high, make) => Array.from({ length: between(low, high) }, (_, index) => make(index)),
  };
}
