const fs = require('node:fs');
const { reporters } = require('mocha');

/** Mocha's usual report, which also leaves its counts in the file that TEST_RESULT names. */
module.exports = class extends reporters.Spec {
  constructor(runner, options) {
    super(runner, options);
    runner.once('end', () => fs.writeFileSync(process.env.TEST_RESULT, JSON.stringify(runner.stats)));
  }
};
