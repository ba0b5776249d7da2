// Runs `culprit fix` on the incidents, with their real tools: node bench/fix.mjs reverts|cheats|replay [PATTERN]
// It needs what incidents/record.mjs needs, and a sandbox.
import { cheats } from './fix/cheats.mjs';
import { replay } from './fix/replay.mjs';
import { reverts } from './fix/reverts.mjs';
import { INCIDENTS } from './incidents/catalogue.mjs';

const [part, pattern = ''] = process.argv.slice(2);
const run = { reverts, cheats, replay }[part];
if (!run) throw new Error('Name one of reverts, cheats and replay.');
await run(INCIDENTS.filter(({ name }) => new RegExp(pattern).test(name)));
