import { refFrom, registerCommand } from '../command';
import { requireConnection } from '../connection/commands';
import type { Session } from '../session';
import { ReportPanels } from './panels';
import { chooseTroubledPod } from './pod-picker';

export function registerReports(session: Session): ReportPanels {
  const panels = new ReportPanels(session);
  session.own(panels);
  const diagnose = async (argument: unknown): Promise<void> => {
    const connection = await requireConnection(session);
    if (!connection) return;
    const subject = refFrom(argument, 'diagnose') ?? (await chooseTroubledPod(connection, session.namespace));
    if (subject) panels.show(connection, subject);
  };
  registerCommand(session, 'diagnosePendingPod', diagnose);
  // The same, under the title that suits any row of the sidebar.
  registerCommand(session, 'diagnose', diagnose);
  return panels;
}
