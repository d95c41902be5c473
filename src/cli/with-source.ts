import type { Source } from '../core/cluster/source';
import { closeSource, openSource } from '../sources';
import type { SharedOptions } from './options';

/** Opens the cluster that the options name for as long as `use` runs. */
export async function withSource<T>(options: SharedOptions, use: (source: Source) => Promise<T>): Promise<T> {
  const { from, demo, kubeconfig, context, namespace } = options;
  const source = await openSource({ from, demo, kubeconfig, context, namespace });
  try {
    return await use(source);
  } finally {
    closeSource(source);
  }
}
