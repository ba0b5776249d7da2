import { doctor } from '../../app/doctor/doctor.ts';
import type { GlobalFlags } from '../flags.ts';
import { printJson, printLines } from '../output.ts';
import { pad } from '../render/layout.ts';
import { bold, green, red, yellow } from '../render/style.ts';
import { hang } from '../render/wrap.ts';

const PAINT = { ok: green, warning: yellow, problem: red };

export async function run(repos: string[], flags: GlobalFlags): Promise<void> {
  for await (const report of doctor(flags, repos)) {
    const { check, status, message } = report;
    if (status === 'problem') process.exitCode = 1;
    const lead = `${pad(PAINT[status](status), 8)}${pad(bold(check), 16)} `;
    await (flags.json ? printJson([report]) : printLines(hang(lead, message, { hard: false })));
  }
}
