// ESLint holds the direction between layers. This refuses cycles between files; an import of types alone is none.
export default {
  forbidden: [{ name: 'no-cycle', severity: 'error', from: {}, to: { circular: true } }],
  options: { includeOnly: '^src/', tsConfig: { fileName: 'tsconfig.json' }, skipAnalysisNotInRules: true },
};
