/** Small outputs in the forms that the real programs print. */
export const UUIDS = ['GPU-11111111-aaaa-bbbb-cccc-000000000000', 'GPU-22222222-aaaa-bbbb-cccc-000000000001'];
export const LISTED = UUIDS.map((uuid, index) => `GPU ${index}: NVIDIA A10 (UUID: ${uuid})\n`).join('');

export const XID_LINES = `[Tue Mar  3 10:00:00 2026] nvidia: module license 'NVIDIA' taints kernel.
[Tue Mar  3 11:43:14 2026] NVRM: Xid (PCI:0000:5e:00): 79, pid=4242, name=python, GPU has fallen off the bus.
`;

const card = (pci, index) => `GPU ${pci}
    Product Name                          : NVIDIA A10
    Persistence Mode                      : ${index ? 'Disabled' : 'Enabled'}
    Serial Number                         : 132000000000${index}
    GPU UUID                              : ${UUIDS[index]}
    VBIOS Version                         : 94.02.5C.00.04
    GPU Reset Status
        Reset Required                    : No
    ECC Errors
        Volatile
            DRAM Uncorrectable            : 0
    Remapped Rows
        Uncorrectable Error               : 0
        Remapping Failure Occurred        : No
    Clocks
        Graphics                          : 210 MHz
    Max Clocks
        Graphics                          : 1695 MHz

`;

export const SMI = `
==============NVSMI LOG==============

Driver Version                            : 570.86.15
Attached GPUs                             : 2
${['00000000:3B:00.0', '00000000:5E:00.0'].map(card).join('')}`;

export const kernelOutput = (lines = XID_LINES) => `${lines}==== nvidia-smi -q ====\n${SMI}`;

/** The table of `dcgmi diag`. A row is `name|value`, or the name of a section. */
export function dcgmOutput(...rows: string[]) {
  const table = ['Metadata', 'DCGM Version|4.2.3', ...rows].map((row) => {
    const [name, value] = row.split('|');
    return value === undefined ? `+-----  ${name}  -----+---------+` : `| ${name.padEnd(25)} | ${value.padEnd(46)} |`;
  });
  return `${LISTED}Successfully ran diagnostic for group.\n${table.join('\n')}\n`;
}
