import { HIDDEN, isHidden } from '../../shell/words.ts';
import type { Invocation } from '../invocation.ts';
import { harmless, ifFlag, system, type Table } from './table.ts';

function changeFolder(run: Invocation): void {
  const [target = run.scope.get('HOME')] = run.parse().operands;
  const earlier = run.scope.folders;
  run.scope.folders = target === '-' || run.name === 'popd' ? [HIDDEN] : run.resolve([`${target}/`]);
  if (!run.scope.folders.every((folder) => isHidden(folder) || run.places.exists(folder)))
    run.scope.fallback.push(...earlier);
}

function declare(run: Invocation): void {
  const { operands } = run.parse();
  for (const [name = '', ...value] of operands.map((operand) => operand.split('=')).filter((it) => it.length > 1)) {
    run.sets(name, value.join('='));
    run.scope.variables.set(name, run.args.some((arg) => arg.startsWith('-')) ? HIDDEN : value.join('='));
  }
}

function forget(run: Invocation): void {
  for (const name of [...run.args, 'REPLY']) run.scope.variables.delete(name);
}

const unescaped = (text: string): string => text.replaceAll('\\n', '\n').replace(/\\[x\d]\w*/g, HIDDEN);

export const BUILTINS: Table = {
  'cd pushd popd': changeFolder,
  'export declare typeset local readonly': declare,
  'read readarray mapfile unset getopts let': forget,
  echo(run) {
    const first = run.args.findIndex((arg) => !/^-[neE]+$/.test(arg));
    const text = first < 0 ? '' : run.args.slice(first).join(' ');
    run.output = { text: (run.args[0]?.match(/^-n?e/) ? unescaped(text) : text) + (run.args[0] === '-n' ? '' : '\n') };
  },
  printf(run) {
    const [format = '', ...values] = run.args;
    if (format === '-v') return forget(run);
    const text = unescaped(format).replace(/%[-\d.]*[a-z]/g, () => values.shift() ?? '');
    run.output = { text: [text, ...values].join('\n') };
  },
  ': true'(run) {
    run.output = { text: '' };
  },
  pwd(run) {
    run.output = { text: run.scope.get('PWD') };
  },
  which(run) {
    if (run.args.length === 1) run.output = { text: `/usr/bin/${run.args[0]}` };
  },
  alias(run) {
    for (const definition of run.args.filter((arg) => arg.includes('=')))
      run.evaluates(definition.replace(/^.*?=/, ''));
  },
  trap(run) {
    const [script = '', ...signals] = run.parse().operands;
    if (signals.length > 0 && script !== '-') run.evaluates(script);
  },
  history: ifFlag('-c -d', system),
  [`false test [ set shopt exit return break continue shift wait sleep usleep type hash help jobs fg bg disown dirs umask
    ulimit unalias times compgen complete bind caller logout deactivate clear reset tput stty tty sync`]: harmless,
};
