import type { Finding } from '../../report/report';
import type { WaitCase, WaitCheck } from './check';

/** In the order in which a pod meets them: queues, gates, its scheduler, preemption, claims, autoscalers. */
const CHECKS: WaitCheck[] = [];

export async function explainWait(subject: WaitCase): Promise<Finding[]> {
  for (const check of CHECKS) {
    const findings = await check(subject);
    if (findings) return findings;
  }
  return [...subject.findings];
}
