// How long linting again takes after one keystroke, connected to a large cluster.
import { bundle, outputOf } from './in-memory/run.mjs';

export default async (folder) => outputOf(await bundle(folder, 'bench/in-memory/typing.mjs'));
