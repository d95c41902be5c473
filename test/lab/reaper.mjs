// Cleans up after the test process, however that ends. Each line on stdin lists what is then alive; stdin closes
// when the test process is gone, even after SIGKILL, which no handler of its own would see.
import { rm } from 'node:fs/promises';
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
// A process may write once more before it dies. Unlike rmSync, this reads the folder anew when it tries again.
for (const folder of alive.folders) await rm(folder, { recursive: true, force: true, maxRetries: 10 });
