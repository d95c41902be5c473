// Loaded into the measured process, which then reports its own use of the machine on descriptor 3.
const { writeSync } = require('node:fs');

process.on('exit', () => writeSync(3, JSON.stringify(process.resourceUsage())));
