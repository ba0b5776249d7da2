// `culprit fix` as an agent without the loop's decisions: no files are picked, the frontier model takes every step,
// and nothing is dropped. Commands are still checked, and the change is still judged.
import { parseArgs } from 'node:util';
import { loadConfig } from '../../src/app/config.ts';
import { fixIssue } from '../../src/app/fix/fix.ts';
import { leaseOf } from '../../src/app/lease.ts';
import { listener } from '../../src/cli/cascade.ts';
import { openDataFolder } from '../../src/cli/session.ts';
import { Loop } from '../../src/loop/loop.ts';

class Undecided extends Loop {
  files = async () => [];
  route = (step, limits) => super.route({ ...step, kind: 'debug' }, limits);
  keep = async ({ outputs }) => new Set(outputs.map(({ id }) => id));
}

const options = { json: { type: 'boolean' }, checkout: { type: 'string' }, setup: { type: 'string' } };
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const lease = leaseOf(() => openDataFolder({}, 'fix'));
const report = await fixIssue(lease, {
  ...values,
  id: Number(positionals[1]),
  config: loadConfig({}),
  listener: listener(),
  signal: new AbortController().signal,
  onEntry() {},
  loopOf: (loopOptions) => new Undecided(loopOptions),
}).finally(lease.close);
console.log(JSON.stringify(report));
