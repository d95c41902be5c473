// Cleans up after the test process, however that ends. Each line on stdin lists what is then alive; stdin closes
// when the test process is gone, even after SIGKILL, which no handler of its own would see.
import fs from 'node:fs';
import readline from 'node:readline';

let alive = { groups: [], folders: [] };
for await (const line of readline.createInterface({ input: process.stdin })) alive = JSON.parse(line);

for (const group of alive.groups) {
  try {
    process.kill(group, 'SIGKILL');
  } catch (error) {
    if (error.code !== 'ESRCH') throw error;
  }
}
for (const folder of alive.folders) fs.rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
