// What Fix All and `lint --fix` cost, in plain lints of the same file.
import { bundle, outputOf } from './in-memory/run.mjs';

export default async (folder) => outputOf(await bundle(folder, 'bench/in-memory/fixing.mjs'));
