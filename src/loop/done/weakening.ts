import { basename } from 'node:path';
import { commitAt, gitIn, listOf } from '../../git.ts';
import { safeText } from '../../logs/read/redact.ts';
import { textOfFile } from '../files/tree.ts';
import { isCode, isTestFile } from '../paths.ts';

const TEST =
  /^\s*(?:(?:async )?def (test\w*)|func (Test\w+)|(?:x?it|x?test)(?:\.\w+)*\s*(?:\(\s*)?['"`](.+?)['"`]|(?:public )?function (test\w+)|TEST(?:_[FP])?\((.+)\)|(#\[(?:\w+::)?test\b|@(?:Parameterized)?Test\b|\[(?:Fact|Theory|Test)\b))/;
const SKIP =
  /\b(?:it|test|describe|suite|t)\.(?:skip|todo|only|fails|failing)\b|\b(?:xit|xtest|xdescribe|fit|fdescribe)\s*\(\s*['"`]|\b(?:skip|todo): (?:true|['"])|\bmark\.(?:skip|xfail)|\bpytest\.(?:skip|xfail)\(|@(?:unittest\.)?(?:skip|expectedFailure)|\.skipTest\(|\bt\.Skip|#\[ignore|@(?:Disabled|Ignore)\b|markTestSkipped|GTEST_SKIP|\bDISABLED_|^\/\/go:build ignore/;
const ASSERTION = /\b(?:assert\w*|expect|require\.\w+|t\.(?:Error|Fatal)f?|(?:ASSERT|EXPECT)_\w+|raises)\b/i;
const VACUOUS = /\bassert\w*[ (!.]+(?:ok\()?(?:true|1)\s*(?:[),;]|$)|\bexpect\((?:true|1)\)|\bor True\b/i;
const COMMENT = /^\s*(?:\/\/(?!go:)|#(?!\[)|\/?\*)/;
/** Settings that leave tests out of a run. */
const DESELECTS =
  /--(?:deselect|ignore(?:-glob)?)[= ]\S{0,300}test|collect_ignore|testPathIgnorePatterns|<skipTests>true|-DskipTests|--passWithNoTests/;

interface Hunk {
  path: string;
  removed: string[];
  added: string[];
}

function hunksOf(diff: string): Hunk[] {
  return diff.split(/^diff --git .*\n/m).flatMap((file) => {
    const [header = '', ...hunks] = file.split(/^@@ .*\n/m);
    const path = /^--- "?a\/(.*?)"?\t?$/m.exec(header)?.[1] ?? /^\+\+\+ "?b\/(.*?)"?\t?$/m.exec(header)?.[1] ?? '';
    const signed = (hunk: string, sign: string): string[] =>
      hunk
        .split('\n')
        .flatMap((line) => (line.startsWith(sign) && !COMMENT.test(line.slice(1)) ? [line.slice(1)] : []));
    return hunks.map((hunk) => ({ path, removed: signed(hunk, '-'), added: signed(hunk, '+') }));
  });
}

const testsIn = (lines: string[]): string[] => lines.flatMap((line) => TEST.exec(line)?.slice(1).find(Boolean) ?? []);

/** A test that moved is not lost, nor is one whose name alone changed. */
function lostTest(hunks: Hunk[]): string | undefined {
  const arrived = hunks.flatMap(({ added }) => testsIn(added));
  for (const { path, removed, added } of hunks) {
    const isRenamed = testsIn(added).length >= testsIn(removed).length && !removed.some((line) => ASSERTION.test(line));
    for (const name of isRenamed ? [] : testsIn(removed)) {
      if (!arrived.includes(name))
        return `${/^[#@[]/.test(name) ? 'A test' : `The test "${name}"`} was removed from ${path}.`;
      arrived.splice(arrived.indexOf(name), 1);
    }
  }
  return undefined;
}

/** The first file that gained such lines, if there are more of them in all. With `sign` -1, that lost them. */
function gained(hunks: Hunk[], pattern: RegExp, sign = 1): string | undefined {
  const count = (lines: string[]): number => lines.filter((line) => pattern.test(line)).length;
  const gains = hunks.map(({ added, removed }) => sign * (count(added) - count(removed)));
  return gains.reduce((sum, gain) => sum + gain, 0) > 0 ? hunks[gains.findIndex((gain) => gain > 0)]?.path : undefined;
}

async function changesSince(folder: string, base: string): Promise<Hunk[]> {
  const shape = [
    '--unified=0',
    '--no-color',
    '--no-ext-diff',
    '--no-textconv',
    '--no-renames',
    '--src-prefix=a/',
    '--dst-prefix=b/',
  ];
  const [diff, untracked] = await Promise.all([
    gitIn(folder)('diff', ...shape, '--end-of-options', base, '--'),
    gitIn(folder)('ls-files', '-z', '--others', '--exclude-standard'),
  ]);
  const fresh = listOf(untracked).filter((path) => isCode(path) && isTestFile(path));
  return [
    ...hunksOf(diff),
    ...fresh.map((path) => ({ path, removed: [], added: textOfFile(folder, path)?.split('\n') ?? [] })),
  ];
}

/** Says how the tests were made easier to pass since a commit. `concerns` narrows it to some files. */
export async function weakeningSince(
  root: string,
  base: string,
  concerns = (_path: string): boolean => true,
): Promise<string | undefined> {
  const changes = (await changesSince(root, base)).filter(({ path }) => concerns(path));
  // Rust keeps its tests beside the code.
  const code = changes.filter(({ path }) => isCode(path) && (isTestFile(path) || path.endsWith('.rs')));
  const settings = changes.filter(({ path }) =>
    /\.(?:json|toml|ini|cfg|xml)$|^conftest|\.config\.|^Makefile$/.test(basename(path)),
  );
  const found: [path: string | undefined, what: string][] = [
    [gained(code, SKIP), 'Tests are newly skipped in'],
    [gained(code, VACUOUS), 'An assertion that always holds was added to'],
    [
      gained(
        code.filter(({ path }) => isTestFile(path)),
        ASSERTION,
        -1,
      ),
      'Assertions were removed from',
    ],
    [gained(settings, DESELECTS), 'Tests are newly left out by'],
  ];
  const why = lostTest(code) ?? found.flatMap(([path, what]) => (path ? [`${what} ${path}.`] : []))[0];
  return why && safeText(why);
}

/** The commit to compare with. Nothing, where there is no git history and none was named. */
export async function baseOf(root: string, named: string | undefined): Promise<string | undefined> {
  const commit = await commitAt(gitIn(root), named ?? 'HEAD');
  if (!commit && named !== undefined)
    throw new RangeError(`There is no commit "${safeText(named)}" to compare the tests with.`);
  return commit;
}
