import { t } from '@vscode/l10n';
import type { Amounts } from '../cluster/requests';
import type { GpuStock } from '../cluster/gpu';

/** Whole GPUs of any vendor add up. Slices and shares are other things, and keep their own name. */
function unitOf(resource: string): string {
  return resource.slice(resource.indexOf('/') + 1);
}

function describeCount(unit: string, count: number): string {
  if (unit !== 'gpu') return `${count} ${unit}`;
  return count === 1 ? t('1 GPU') : t('{0} GPUs', count);
}

export function describeAmounts(amounts: Amounts): string[] {
  return [...amounts].map(([resource, count]) => describeCount(unitOf(resource), count));
}

/** Used of usable, for each kind of device. Where not every pod was seen, only what is usable is known. */
export function describeStock(stock: readonly GpuStock[], useIsKnown: boolean): string[] {
  const totals = new Map<string, { used: number; usable: number }>();
  for (const { resource, used, allocatable } of stock) {
    const unit = unitOf(resource);
    const total = totals.get(unit) ?? { used: 0, usable: 0 };
    totals.set(unit, { used: total.used + used, usable: total.usable + allocatable });
  }
  return [...totals]
    .filter(([, { used, usable }]) => used > 0 || usable > 0)
    .map(([unit, { used, usable }]) => {
      if (!useIsKnown) return describeCount(unit, usable);
      return unit === 'gpu' ? t('{0}/{1} GPUs used', used, usable) : t('{0}/{1} {2} used', used, usable, unit);
    });
}
