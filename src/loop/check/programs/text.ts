import { HIDDEN } from '../../shell/words.ts';
import type { Invocation, Rule } from '../invocation.ts';
import { harmless, ifFlag, type Table, unknown } from './table.ts';

/** GNU sed's `e` command and flag hand text to a shell. */
const SED_RUNS =
  /(?:^|[;{\n])[^\S\n]*(?:(?:\d+|\$|\/[^/\n]*\/)\s*)?e(?:\s|$)|^s([/|#,])(?:(?!\1).)*\1.*\1[gip\d]*e[gip\d]*$/;
const SED_WRITES = /(?:^|[;{/])\s*[gp]*w ([/~]\S+)$/;
const AWK_RUNS = /\bsystem\s*\(|\|&?\s*getline|\bprintf?\b[^;{}\n]{0,200}[^|]\|\s*"/;

function sed(run: Invocation): void {
  const given = run.parse('-e --expression -f --file -l');
  const operands = given.operands.filter(Boolean);
  const scripts = given.has('-e --expression -f --file') ? given.values('-e --expression') : operands.splice(0, 1);
  const isInserting = (script: string): boolean => /^[^\n]*[aic]\\/.test(script);
  if (scripts.some((script) => !isInserting(script) && SED_RUNS.test(script)))
    run.note('opaque', { why: 'has sed run commands' });
  run.writes(scripts.flatMap((script) => SED_WRITES.exec(script)?.slice(1) ?? []));
  if (given.has('-i --in-place')) run.writes(operands);
}

function awk(run: Invocation): void {
  const given = run.parse('-F -v -f -i');
  const [program = '', ...files] = given.operands;
  if (given.has('-f')) run.runsProject();
  if (given.has('-i')) run.writes(files);
  run.writes(Array.from(program.matchAll(/>\s*"(\/[^"]+)"/g), ([, path = '']) => path));
  if (!AWK_RUNS.test(program.replace(/(?<!\\)"(?:[^"\\]|\\.)*"/g, '""')) && !/\bsystem\s*\(/.test(program)) return;
  run.note('unknown');
  for (const [, command] of program.matchAll(/(?:system\s*\(|\|)\s*"([^"]*)"/g)) run.evaluates(`${command} ${HIDDEN}`);
}

const writesTo =
  (flags: string): Rule =>
  (run) =>
    run.writes(run.parse(flags).values(flags));

export const TEXT: Table = {
  'sed gsed': sed,
  'awk gawk mawk nawk': awk,
  cat(run) {
    const [file, ...more] = run.args;
    if (more.length > 0) return;
    if (file === undefined || file === '-') run.output = run.input ?? {};
    else run.output = file === '/dev/null' ? { text: '' } : (run.contentOf(file) ?? {});
  },
  tee(run) {
    run.output = run.input ?? {};
    if (!run.parse().has('-a --append')) run.overwrites(run.parse().operands);
    run.writes(run.parse().operands, run.parse().has('-a') ? {} : run.output);
  },
  'sort shuf iconv tree base64': writesTo('-o --output'),
  uniq: (run) => run.writes(run.parse('-f -s -w').operands.slice(1)),
  xxd: (run) => run.writes(run.parse('-c -g -l -o -s -n').operands.slice(1)),
  yq: ifFlag('-i --inplace', (run) => run.writes(run.parse().operands.slice(1))),
  rg: ifFlag('--pre', unknown),
  [`grep egrep fgrep zgrep bzgrep ag ack head tail nl wc cut tr paste join comm column fold fmt rev tac od hexdump
    strings diff diff3 sdiff colordiff cmp less more zless bat jq expand unexpand pr seq yes expr bc dc factor numfmt tsort
    look base32 md5 md5sum sha1sum sha224sum sha256sum sha384sum sha512sum shasum b2sum cksum sum zcat gzcat bzcat xzcat
    zipinfo ls dir exa eza lsd stat file du df basename dirname realpath readlink locate mdfind whereis whatis apropos man
    info cal ncal envsubst getopt uuidgen cloc tokei scc xmllint nm objdump readelf otool size c++filt pv pbcopy colrm
    lsattr getfacl namei pathchk identify ffprobe pdfinfo pdftotext diffstat`]: harmless,
};
