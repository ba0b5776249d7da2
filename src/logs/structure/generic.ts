import { anyInAnyCase, anyOf } from '../patterns.ts';

/** That something failed, in words that any failure would bring: exit codes, totals and knock-on errors. */
const OUTCOME = anyInAnyCase([
  /^(?:\W{0,3}(?:error|fatal|ELIFECYCLE)\W{1,3}){0,2}(?:the |a )?(?:command|process|script|task|job|step|build|run|recipe|action|subprocess|target|hook|lifecycle script|execution)\b.{0,300}?\b(?:failed|exited|returned|completed|finished|did not complete)\b.{0,40}?(?:\b(?:code|status|value|with)\b[ :=]{0,3}\(?-?\d+\)?|\(\d+\))(?: during \S*| ?)\.?$/,
  /^(?:error:? )?(?:running )?["'`].{1,300}["'`] (?:failed|exited) with (?:exit )?(?:code |status )?\d+\.?$/,
  /^(?:error:? )?(?:failed with )?exit(?:ed with)? (?:code|status):? ?\d+\.?$/,
  /^\W{0,4}(?:error:? |ELIFECYCLE {1,3}|FAILURE: )?(?:the )?(?:build|compilation|tests?|test run|job|step|command|check|lint(?:ing)?|task|pipeline|process|script|run)s? (?:has |have )?(?:failed|failure|error|FAILED)(?: with (?:an exception|errors?|\d+ errors?)| in [\dhms. ]{1,40}|\. see above for more details| to compile)?[ .!:]*$/,
  /^\W{0,80}(?:errors?|fail(?:ed|ures?|ing)?|fatal|failed tests?|failing tests|tests in error|test failures?|short test summary info|result: failure|failed to compile|failed (?:tests|suites) \d+|unhandled errors?)\W{0,80}$/,
  /^(?:g?make|mingw32-make)(?:\[\d+\])?: (?:\*\*\* (?:\[.*\] Error \d+|Waiting for unfinished)|Target .* not remade|(?:Leaving|Entering) )/,
  /^\S+:\d+: recipe for target|^ninja: build stopped|^FAILED: \S+\.(?:o|obj|so|a)\b|^FAILED: [\w./-]+$|^compilation terminated|^(?:collect2|lto-wrapper): (?:fatal )?error: \S+ returned|^\S*ld: error: lto-wrapper failed/,
  /^(?:clang\S*: )?error: (?:could not compile|aborting due to|test failed, to rerun|test run failed|build failed|linker command failed|\d+ targets? failed|subprocess-exited-with-error|metadata-generation-failed)/,
  /^(?:warning: )?build failed, waiting|^cc1\w*: (?:all|some) warnings being treated/,
  /^FAIL\s+\S+\s+(?:[\d.]+s|\[(?:build|setup) failed\])$|^FAIL +\S+(?: \([\d.]+ ?m?s\))?$|^FAILED \(\w+=\d+(?:(?:, ?| )\w+=\d+)*\)$|^test result: FAILED/,
  /^\W{0,80}(?:error:? |found |summary: |there (?:was|were) |total |failed with )?\d+ (?:\w+ ){0,2}(?:errors?|problems?|issues?|fail(?:ed|ing|ures?)|warnings?|vulnerabilit(?:y|ies)|tests? (?:failed|completed)|examples?|tests?|passed|runs)\b(?!.*['"`])/,
  /^(?:tests?(?: run| suites| files)?|total tests|snapshots|failed|errors|# fail|ℹ fail)\b:? +\d+/,
  /\b(?:see|look) (?:the )?(?:\w+ )?above for\b|\b(?:one or more|multiple) errors\b[^:'"`]*$|\bencountered an error\b[^:'"`]*$/,
  /^❯ \S+ \(\d+ tests?|^Failure running container \w+$|\bcheck the logs for (?:more )?details\.?$/,
  /^(?:\[WARNING\] )?Rule \d+: \S+\.(?:RequireUpperBoundDeps|DependencyConvergence) failed|^Failed while enforcing (?:Require|releas)/,
  /^\d+ files? (?:would be )?reformatted\b|^\W{0,2}Some errors were emitted|^\W{0,2}Encountered error while generating package metadata/,
  /^Failed to execute goal \S+ .*(?:on project \S+:|Compilation failure:?(?: Compilation failure:?)?|There (?:are|was|were) test failures?\.?)(?: -> \[Help \d\])?$/,
  /^> Task \S+ FAILED$|^(?:\S+TaskExecutionException: )?Execution failed for task|^> A failure occurred while executing |^> (?:Compilation failed|There were failing tests|Process '.*' finished with non-zero)|^\* What went wrong/,
  /^(?:#\d+ )?(?:buildx failed with: )?ERROR: (?:failed to (?:solve|build): ){0,2}(?:process|executor failed running) .*exit code: \d+$/,
  /^(?:error: )?(?:issues found|process didn't exit successfully)|^ERR_PNPM_RECURSIVE_\w+ |^\S*ELIFECYCLE\b|^Failed: +\S[^\s#]*#\S+$/,
  /^(?:subprocess\.)?CalledProcessError: Command .* returned non-zero exit status \d+\.?$|^error: command failed: /,
  /^ERROR: InvocationError(?::| for command )|^(?:ERROR: +)?[\w.-]+: (?:commands failed$|FAIL code \d|exit \d+ \([\d.]+ seconds\) )|^evaluation failed :\(/,
  /^(?:error: )?the (?:operation|run|job) was cancell?ed|^ERROR: Job failed: (?:exit|cancel|command terminated)/,
  /^(?:error:? )?(?:one or more|some(?: of the)?|at least one|required|dependent|upstream|previous) (?:[\w-]+ ){0,4}(?:jobs?|checks?|check runs?) .{0,40}(?:fail|did not|cancel)[^:]*$/,
]);

/** Advice and pointers that a tool adds to every error. */
const BOILERPLATE = anyOf([
  /^(?:-> )?\[Help \d\]|^To see the full stack trace|^Re-run Maven|^For more information|^After correcting the problems|^mvn <\w+> -rf/,
  /^Please refer to |^See .{1,300} for (?:the individual test results|more info|details|dump)|^See dump files|^COMPILATION ERROR/,
  /^Jest failed to parse a file|^Out of the box Jest|^By default "node_modules"|^Here's what you can do|^• (?:If you|To have some)|^You'll find more details|^For information about custom|^https:\/\/jestjs\.io\/docs|^cargo::?(?:rerun|rustc)-/,
  /^Deprecated Gradle features|^You can use '--warning-mode|^\* (?:Try|Exception is|Get more help)|^> (?:Run with --|Get more help)|^Run with --|^info Visit /,
  /^note: (?:run with `RUST_BACKTRACE|Some details are omitted|This (?:error originates|is an issue))|^Some errors have detailed/,
  /^A complete log of this run|^Log files were not written|^For a full report see|^\S*[\\/]_logs[\\/]|^Node\.js v\d/,
  /^(?:During handling of the above|The above exception was the direct)|^Traceback \(most recent|^stack backtrace:|^goroutine \d+ \[/,
]);

/** npm's account of which script failed, and node-gyp's of the machine. The script's own output has the cause. */
const NPM_BOILERPLATE = anyOf([
  /^(?:code (?:\d+|ELIFECYCLE)$|errno |syscall |path |cwd |location |workspace |command |Exit status |Lifecycle script |Test failed)/,
  /^(?:Error: command failed|(?:in workspace|at location): |Failed at the |This is (?:probably|most likely) |System |argv |not ok)/,
  /^(?:(?:node|npm|node-gyp) +-?v|(?:Linux|Darwin|Windows_NT) \d|gyp (?:info|http|verb) |\S[^\s@]*@\S+ [\w:-]+: `|(?:build|configure) error$)/,
  /^(?:Make sure you have the latest|If you do, this|not with npm|Tell the author|You can get|Or if that isn't|There is likely|Please include)/,
]);

/** These take a trimmed line, without its tag. */
export const isOutcome = (text: string): boolean => OUTCOME.test(text);

export function isBoilerplate(text: string, tag: string): boolean {
  return BOILERPLATE.test(text) || (/^(?:npm|gyp|node-pre-gyp|lerna)/.test(tag) && NPM_BOILERPLATE.test(text));
}
