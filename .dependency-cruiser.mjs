// ESLint keeps the layers apart. This refuses cycles, and keeps the order within the core. Imports of types do not count.
const core = (...folders) => ({ path: `^src/core/(${folders.join('|')})/` });
const refuse = (name, from, to) => ({ name, severity: 'error', from, to });

export default {
  forbidden: [
    refuse('no-cycle', {}, { circular: true }),
    refuse('model-judges-nothing', core('cluster', 'devices'), core('scheduling', 'report', 'signatures')),
    refuse(
      'foundations-know-no-cause',
      core('cluster', 'devices', 'scheduling', 'report', 'signatures'),
      core('diagnosis', 'managed', 'manifest', 'investigation', 'overview', 'snapshot'),
    ),
  ],
  options: { includeOnly: '^src/', tsConfig: { fileName: 'tsconfig.json' }, skipAnalysisNotInRules: true },
};
