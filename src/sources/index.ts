import type { Source } from '../core/cluster/source';
import { demoSource } from './demo';
import { openDump } from './dump';
import { connect, isLive, type ConnectOptions } from './live';

export interface SourceOptions extends Partial<ConnectOptions> {
  /** The path of a dump. */
  from?: string;
  demo?: boolean;
}

/** The demo, a dump or, when neither is asked for, the live cluster. */
export async function openSource({ from, demo, watch = false, ...options }: SourceOptions = {}): Promise<Source> {
  if (demo) return demoSource();
  return from === undefined ? connect({ ...options, watch }) : openDump(from, options.signal);
}

export function closeSource(source: Source): void {
  if (isLive(source)) source.close();
}
