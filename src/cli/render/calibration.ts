import type { Calibration } from '../../decide/fitting/calibrate.ts';
import type { ShadowReport } from '../../decide/fitting/shadow.ts';
import { safeText } from '../../logs/read/redact.ts';
import { table, truncate, WIDTH } from './layout.ts';
import { bold, dim, green, percent, plural, red, yellow } from './style.ts';
import { hang } from './wrap.ts';

function standing({ basis, threshold, trials, accepted, wrong }: Calibration['tiers'][0], needed: number): string {
  const from = `from confidence ${threshold?.toFixed(2)}`;
  if (basis === 'proven')
    return `${green('proven')} ${from}: it settles ${percent(accepted / trials)} of ${plural(trials, 'trial')}, ${percent(wrong / accepted)} wrongly`;
  if (basis !== 'too little data') return `${red(basis)} in ${plural(trials, 'trial')}, so it settles nothing`;
  const meanwhile = threshold === null ? 'It only suggests' : `It settles ${from}, unproven`;
  return `${yellow(basis)}: ${plural(trials, 'trial')}, where a proof takes ${needed} sure and right ones, and more for each error. ${meanwhile}.`;
}

function shadowLines({ cases, bands, handOver }: ShadowReport): string[] {
  const rows = bands
    .filter((band) => band.cases > 0)
    .map((band) => [`from ${band.from}`, band.cases, percent(band.agreed / band.cases)]);
  const saving =
    handOver?.saving === null
      ? 'The saving is unknown without both costs.'
      : `That saves ${percent(handOver?.saving ?? 0)} of the old bill.`;
  const verdict = handOver
    ? `${percent(handOver.share)} could be handed over from confidence ${handOver.minConfidence.toFixed(2)}, disagreeing on ${percent(handOver.disagreement)}. ${saving}`
    : 'Nothing is yet proven safe to hand over.';
  return [
    `  shadow    ${plural(cases, 'case')}`,
    ...table(['confidence', 'cases', 'agreed'], rows, WIDTH, ' '.repeat(12)),
    ...hang(' '.repeat(12), verdict),
  ];
}

export function renderCalibration({ name, maxError, examples, trialsNeeded, tiers, shadow }: Calibration): string[] {
  return [
    bold(truncate(safeText(name).replaceAll('\n', ' '), WIDTH)),
    dim(`at most ${percent(maxError)} wrong, with 95% confidence · ${plural(examples, 'example')}`),
    ...tiers.flatMap((tier) =>
      hang(
        `  ${tier.tier.padEnd(10)}`,
        `${tier.drifted ? red('It has drifted. ') : ''}${standing(tier, trialsNeeded)}${tier.tier === 'local' ? '' : dim(`\n${safeText(tier.model)}`)}`,
      ),
    ),
    ...(tiers.length === 0 ? [`  ${yellow('too little data')}: no tier has a trial yet`] : []),
    ...(shadow ? shadowLines(shadow) : []),
  ];
}
