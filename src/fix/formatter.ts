import type { Line } from '../logs/line.ts';
import { quoted } from '../loop/shell/words.ts';

/** A formatter's check, and how to turn it into the command that writes. */
const CHECKS: [call: RegExp, writing: (call: string) => string][] = [
  [
    /\bprettier\b(?=.{0,2000} (?:--check|-c|-l|--list-different)\b)/,
    (call) => call.replace(/ (?:--check|-c|-l|--list-different)\b/, ' --write'),
  ],
  [
    /\bbiome (?:ci|check|format)\b/,
    (call) => call.replace(/biome \w+/, 'biome format --write').replace(/ --error-on-warnings/, ''),
  ],
  [
    /\bgo(?:fmt|fumpt|imports)\b(?=.{0,2000} -[ld]\b)/,
    (call) => call.replace(/ -[ld]\b/g, '').replace(/^\S+/, '$& -w'),
  ],
  [
    /\bclang-format\S{0,20}(?=.{0,2000} (?:--dry-run|-n)\b)/,
    (call) => call.replace(/ (?:--dry-run|-n)\b/, ' -i').replace(/ --?Werror\b/, ''),
  ],
  [
    /(?:\.\/)?\b(?:mvnw?|gradlew?)\b(?=.{0,2000}spotless:?check)/i,
    (call) => call.replace(/(spotless:?)(c)heck/i, (_, name, c) => `${name}${c === 'c' ? 'a' : 'A'}pply`),
  ],
  [
    /\b(?:black|isort|ruff format|cargo (?:\+\S+ )?fmt|rustfmt|(?:terraform|tofu|deno|dprint) fmt|(?:dotnet|mix) format)\b(?=.{0,2000} --?(?:check|diff|verify-no-changes))/,
    (call) => call.replace(/ --?(?:check(?:-only|-formatted)?|diff|verify-no-changes)\b/g, ''),
  ],
];
const LAUNCHER = /(?:npx|bunx|(?:pnpm|yarn|npm) exec|yarn|pnpm|(?:poetry|uv|pipenv) run|python3? -m) $/;
/** Nothing that a shell would run or expand as a variable. */
const PLAIN_WORDS = /^[\w ./*{},=:@+!-]*(?:(?:"[\w ./*{},@!-]*"|'[\w ./*{},@!-]*')[\w ./*{},=:@+!-]*)*/;

/** Where the call itself is not shown: what a formatter says, and how it names each file. */
const REPORTS: [says: RegExp, file: RegExp, command: string][] = [
  [/Run Prettier|Forgot to run Prettier/, /^\[warn\] (.+\.\w+)$/, 'prettier --write'],
  [/^would reformat /, /^would reformat (.+)$/, 'black'],
  [/^Would reformat: /, /^Would reformat: (.+)$/, 'ruff format'],
  [/^Diff in \S+\.rs/, /^$^/, 'cargo fmt --all'],
];

const SETS_THE_SCENE = /^(?:cd|source|\.) (?:[\w./@-]+|'[^']+'|"[^"$`]+")$/;

/** The command that makes the formatter which a failure names write its changes, from the folder where it ran. */
export function formatterIn(script: string, output: readonly Line[]): string | undefined {
  const texts = output.map(({ text }) => text);
  // A build before the step is in brackets, and its folder doesn't last.
  const commands = script.replace(/^\(\n[\s\S]{0,5000}?\n\)$/gm, '').split(/\n| && /);
  const after = (count: number, command: string): string =>
    [...commands.slice(0, count).filter((each) => SETS_THE_SCENE.test(each)), command].join('\n');
  for (const [index, text] of [...commands, ...texts].entries()) {
    for (const [pattern, writing] of CHECKS) {
      const at = text.search(pattern);
      const call = at < 0 ? undefined : PLAIN_WORDS.exec(text.slice(at))?.[0].replace(/ \d?$/, '');
      if (call && pattern.test(call))
        return after(index, (LAUNCHER.exec(text.slice(0, at))?.[0] ?? '') + writing(call));
    }
  }
  const [, file, command] = REPORTS.find(([says]) => texts.some((text) => says.test(text))) ?? [];
  const files = texts.flatMap((text) => file?.exec(text)?.[1] ?? []).filter((path) => !path.startsWith('-'));
  return command && after(commands.length, [command, ...files.map(quoted)].join(' '));
}
