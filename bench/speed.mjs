// Times everything: node bench/speed.mjs [doors|drain|start|queries|growth|huge]...
import { doors } from './speed/doors.mjs';
import { growth, huge } from './speed/growth.mjs';
import { drain, start } from './speed/peers.mjs';
import { queries } from './speed/queries.mjs';

const PARTS = { doors, drain, start, queries, growth, huge };
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS)) {
  if (!PARTS[name]) throw new Error(`The parts are ${Object.keys(PARTS).join(', ')}.`);
  console.log(name);
  await PARTS[name]();
}
