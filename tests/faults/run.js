// The long fault run. It holds the server to the promised limits, so it wants a machine with nothing else to do.
import { randomInt } from 'node:crypto';
import { parseArgs } from 'node:util';
import { report } from './report.js';
import { faultRun } from './scenario.js';

const { values } = parseArgs({
  options: {
    seed: { type: 'string', default: `${randomInt(1e6)}` },
    seconds: { type: 'string', default: '600' },
    'longest-fault': { type: 'string', default: '6000' },
    only: { type: 'string', default: '.' },
    mariadb: { type: 'boolean' },
    cluster: { type: 'boolean' },
  },
});

console.log(`seed ${values.seed}`);
const result = await faultRun({
  ...values,
  seconds: Number(values.seconds),
  longestFault: Number(values['longest-fault']),
  only: new RegExp(values.only),
  log: console.log,
});
console.log(`\n${report(result)}`);
process.exitCode = result.problems.length > 0 ? 1 : 0;
