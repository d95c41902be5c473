// Prints as JSON how long dist/extension.js takes to load and to activate.
import assert from 'node:assert/strict';
import Module, { createRequire } from 'node:module';
import net from 'node:net';
import { setTimeout } from 'node:timers/promises';
import { inRoot } from '../../scripts/lib/project.mjs';
import { timed } from './clock.mjs';

/** Stands for any part of the editor's API: it can be called, constructed and read from, and is an empty list. */
const FIXED = {
  then: undefined,
  bundle: undefined,
  [Symbol.iterator]: () => [].values(),
  [Symbol.toPrimitive]: () => '',
};
const anything = new Proxy(function () {}, {
  get: (target, key) => (key === 'prototype' ? target.prototype : Object.hasOwn(FIXED, key) ? FIXED[key] : anything),
  set: () => true,
  apply: () => anything,
  construct: () => anything,
});
// The bundle copies a module's own properties, and keeps its prototype.
const vscode = Object.create(anything);

const load = Module._load;
Module._load = (name, ...rest) => (name === 'vscode' ? vscode : load(name, ...rest));
let connections = 0;
net.Socket.prototype.connect = () => {
  connections++;
  throw new Error('The benchmark allows no connection.');
};

const loaded = await timed(() => createRequire(import.meta.url)(inRoot('dist/extension.js')));
const activated = await timed(() => loaded.value.activate(anything));
await setTimeout(100);
assert.ok(activated.value.sidebar);
assert.equal(connections, 0, 'Activation opened a connection.');
console.log(JSON.stringify({ load: loaded.total, activate: activated.total }));
