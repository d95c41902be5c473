import { t } from '@vscode/l10n';
import { nodeRef } from '../cluster/ref';
import { TRAITS } from '../diagnosis/running/compare';
import { bullets, line, section, type Block } from '../report/render/document';
import { comparisonSection } from '../report/render/sections/comparison';
import { cardsIn, samePci, smiField, type Card } from './cards';
import type { HardwareFacts } from './hardware-facts';

const OUTPUT_LINES = 150;

const time = (at: number): string => new Date(at).toISOString().replace(/\.\d+/, '');
const quoted = (text: string): Block => ({ type: 'code', language: 'text', text });
const table = (head: string[], rows: (string | undefined)[][]): Block => ({
  type: 'table',
  head,
  rows: rows.map((cells) => cells.map((cell) => cell ?? t('not seen'))),
});

function nodeSection({ node, kernelLog }: HardwareFacts): Block {
  const loaded = smiField(kernelLog?.text ?? '', 'Driver Version');
  const rows = [
    [t('Name'), node.metadata.name],
    ...(loaded ? [[t('Driver, from nvidia-smi'), loaded]] : []),
    ...TRAITS.map(([name, of]) => [name(), of(node)]).filter(([, value]) => value ?? !loaded),
  ];
  return section(t('Node'), [table([t('Item'), t('Value')], rows)]);
}

/** A card that has fallen off the bus is missing from nvidia-smi, but the kernel named it before its first Xid. */
function allCards({ xids }: HardwareFacts, listed: Card[]): Card[] {
  const cards = [...listed];
  for (const { xid } of xids) {
    const { pci, sxid, uuid, serial } = xid ?? {};
    if (pci && !sxid && !cards.some((card) => samePci(card.pci, pci))) cards.push({ pci, uuid, serial, text: '' });
  }
  return cards;
}

function xidsOn({ xids }: HardwareFacts, card: Card): string {
  const own = xids.flatMap(({ xid }) => (xid?.pci && !xid.sxid && samePci(xid.pci, card.pci) ? xid.code : []));
  return [...new Set(own)].join(', ');
}

function cardSection(facts: HardwareFacts, cards: Card[]): Block[] {
  if (cards.length === 0) return [];
  const rows = cards.map((it) => [it.pci, it.model, it.serial, it.uuid, it.vbios, xidsOn(facts, it)]);
  return [
    section(t('GPUs'), [table([t('PCI address'), t('Model'), t('Serial number'), 'UUID', 'VBIOS', 'Xid'], rows)]),
  ];
}

function xidSection({ xids, kernelLog }: HardwareFacts): Block[] {
  const note =
    kernelLog &&
    t(
      'The kernel log was read at {0}. Its times are UTC, and it reaches back to the last boot at most.',
      time(kernelLog.at),
    );
  if (xids.length === 0) return kernelLog ? [section(t('Xids'), [line(t('No Xid was found.'))], note)] : [];
  const rows = xids.map(({ xid, first, last, count, source }) => [
    `${xid?.sxid ? 'SXid' : 'Xid'} ${xid?.code ?? ''}`,
    xid?.pci ?? xid?.uuid,
    first,
    last ?? first,
    String(count),
    source,
  ]);
  const head = [t('Error'), t('Device'), t('First'), t('Last'), t('Lines'), t('Source')];
  return [section(t('Xids'), [table(head, rows), quoted(xids.map(({ text }) => text).join('\n'))], note)];
}

function testSections({ tests = {} }: HardwareFacts): Block[] {
  return Object.entries(tests).map(([kind, { at, result, output }]) =>
    section(kind === 'burn-test' ? t('Burn test, {0}', time(at)) : t('Smoke test, {0}', time(at)), [
      line(result.text),
      quoted(
        output
          .split(/[\r\n]+/)
          .slice(-OUTPUT_LINES)
          .join('\n'),
      ),
    ]),
  );
}

function missingSection({ kernelLog, tests, comparison, unseen }: HardwareFacts, listed: Card[]): Block {
  const verdict = tests?.['burn-test']?.result.verdict ?? 'not-run';
  const missing = [
    !kernelLog && t('The kernel log and the serial numbers: run "GPU Doctor: Read Kernel Log" before any reboot.'),
    kernelLog &&
      listed.length === 0 &&
      t('The output of "nvidia-smi -q", which listed no GPU: run it on the node after a reboot.'),
    verdict === 'not-run' && t('A burn test result: drain the node and run "GPU Doctor: Run GPU Burn Test".'),
    !comparison && t('A comparison: no workload was seen that fails only here. Run "GPU Doctor: Compare Two Nodes".'),
    t(
      'The file nvidia-bug-report.log.gz: run "sudo nvidia-bug-report.sh" on the node before any reboot, and attach it.',
    ),
    ...unseen.map(({ what, why }) => `${what}: ${why}`),
  ].filter((it) => typeof it === 'string');
  return section(t('Still missing'), [bullets(missing.map((text) => [line(text)]))]);
}

/** What a vendor asks for before replacing a card. */
export function hardwareReport(facts: HardwareFacts): Block[] {
  const { node, comparison, kernelLog, at } = facts;
  const listed = cardsIn(kernelLog?.text ?? '');
  const suspects = listed.filter((card) => xidsOn(facts, card));
  const details = (suspects.length > 0 ? suspects : listed).map(({ text }) => quoted(text));
  return [
    { type: 'title', spans: [t('GPU hardware report for {0}', node.metadata.name)] },
    line(t('As of {0}.', time(at))),
    nodeSection(facts),
    ...cardSection(facts, allCards(facts, listed)),
    ...xidSection(facts),
    ...comparisonSection({ subject: nodeRef(node), findings: [], unseen: [], comparison }),
    ...testSections(facts),
    missingSection(facts, listed),
    ...(details.length > 0 ? [section('nvidia-smi -q', details)] : []),
  ];
}
