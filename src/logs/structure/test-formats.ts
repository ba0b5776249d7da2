import { anyOf } from '../patterns.ts';

/** How a test runner announces one failed test. */
export interface TestFormat {
  /** Matches the trimmed line. Its first group that matched is the test's name. */
  head: RegExp;
  /** The first line that no longer belongs to the test. Without it, the test's lines are those indented deeper. */
  until?: RegExp;
  /** Other things look like this too, so it counts only if an error follows. */
  needsError?: boolean;
  /** Its messages may stand before the head. */
  printsAhead?: boolean;
}

const TEST_FORMATS: TestFormat[] = [
  {
    head: /^--- FAIL: (\S+)/,
    until: /^(?:--- (?:FAIL|PASS|SKIP)|=== |FAIL\b|PASS$|ok\s|exit status)/,
    printsAhead: true,
  }, // Go
  {
    head: /^_+ (?:ERROR (?:at \w+ of|collecting) )?(_*[^\s_].*?) _+$/,
    until: /^(?:_+ _*[^\s_].* _+|={3}.*|-+ Captured .*)$/,
    needsError: true,
  }, // pytest
  {
    head: /^(?:FAILED|ERROR) (?:\[[\d.]+s\] )?(\S+\.py(?:::\S[\s\S]*?)?)(?: - [\s\S]*)?$|^((?:(?!\.py::)\S)+\.py::\S.*?) (?:FAILED|ERROR)(?: +\[ *\d+%\])?$/,
  },
  { head: /^(?:FAIL|ERROR): (\w+ \([\w.]+\).*|test[\w.]+)$/, until: /^(?:={20,}$|Ran \d+ tests?)/ }, // unittest
  { head: /^● (?!Console$|Validation Warning|Deprecation)(.+)/ }, // Jest
  { head: /^FAIL +(?:\|?\S+\|? +)?(\S+ (?:> .+|\[ .+ \]))$/, until: /^(?:⎯{3,}|FAIL |Test Files )/ }, // Vitest
  {
    head: /^[✕×✖✗✘] (?!\d+ problems?|failing tests|.* did not run successfully)(?: *\d+ )?(.+?)(?: \(?[\d.]+ ?m?s\)?)?$/,
  },
  { head: /^not ok \d+ (?:- )?(?!.*# (?:TODO|SKIP))(.+)/ }, // TAP
  { head: /^---- (.+) stdout ----$/, until: /^(?:---- |failures:$)/ }, // Cargo
  { head: /^test (\S.*?) \.\.\. FAILED$|^(?:TRY \d+ )?FAIL \[ *[\d.]+s\] (?:\(.{1,20}\) )?(.+)/ },
  { head: /^(?=.* FAILED$)(\S.* > .+) FAILED$/ }, // Gradle
  { head: /^[A-Z][\w ]{1,30} [\d.]+ \([^)]{1,40}\) (.+) FAILED$/ }, // Karma
  { head: /^(\S.{0,200}?): {2,}FAIL(?: \([\d.]+s\))?$/ }, // Tasty
  {
    head: /^(?!Tests run)(\S.*?)(?<! ) +(?:-- )?Time elapsed: .{0,100}<<< (?:FAILURE|ERROR)!$/, // Surefire
    until: /^(?:\[(?:INFO|WARNING)\]|Running |Results ?:|Tests run)|Time elapsed: /,
  },
  { head: /^\[ {2}FAILED {2}\] (\w[\w/]*\.\S+?),?(?: |$)/ }, // GoogleTest
  { head: /^- (.+) \*\*\* FAILED \*\*\*/ }, // ScalaTest
  { head: /^(?:\d+\/\d+ )?Test +#\d+: (\S+) \.*\*\*\*(?:Failed|Exception|Timeout)/ }, // CTest
  { head: /^Failed (\S.*) \[[<\d ]+ ?m?s\]$/, until: /^(?:Failed|Passed|Skipped)[ !]/ }, // .NET
  { head: /^([A-Z][\w:]+#test_\S+?)(?: \[\S+\])?:$/, until: /^$/ }, // Minitest
  { head: /^Test [Cc]ase '(.+)' failed/ }, // XCTest
  { head: /^TEST-UNEXPECTED-[A-Z]+ \| (\S+)/ },
  { head: /^\d{1,4}\) ([\w\\]+::\w.*)/, until: /^(?:\d+\) |FAILURES!|ERRORS!|--$|There w)/ }, // PHPUnit
  { head: /^\d{1,4}\) (?!Error:$|Failure:$)(\S(?:.*[^ ─])?)[ ─]*$/, needsError: true }, // Mocha, RSpec, ExUnit, Playwright
];

const ANY_HEAD = anyOf(TEST_FORMATS.map((format) => format.head));

export function failedTest(text: string): { name: string; format: TestFormat } | undefined {
  if (!ANY_HEAD.test(text)) return undefined;
  for (const format of TEST_FORMATS) {
    const name = format.head.exec(text)?.slice(1).find(Boolean);
    if (name) return { name, format };
  }
  return undefined;
}
