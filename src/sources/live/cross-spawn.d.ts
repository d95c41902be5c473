/** Node's `spawn`, which on Windows can also start a `.cmd` or `.bat` file and quotes its arguments for that. */
declare module 'cross-spawn' {
  export { spawn as default } from 'node:child_process';
}
