// How fast secrets are masked, and that one long line of near misses costs no more for being longer.
import { bundle, outputOf } from './in-memory/run.mjs';

export default async (folder) => outputOf(await bundle(folder, 'bench/in-memory/masking.mjs'));
