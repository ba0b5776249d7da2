import { existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';

const RUNNER =
  /^(?:pytest|py\.test|nosetests|tox|nox|jest|vitest|mocha|ava|jasmine|karma|rspec|phpunit|pest|ctest|bats|gotestsum|run_?tests?(?:\.\w+)?|tests?\.(?:sh|py))$/;
const HAS_TEST_TASK =
  /^(?:npm|pnpm|yarn|bun|deno|go|cargo|mvnw?|gradlew?|g?make|just|task|mise|rake|rails|mix|dotnet|swift|bazel|sbt|turbo|nx|playwright|flutter|dart|zig|composer|node|python[\d.]*)$/;
const TEST_TASK =
  /^(?:(?:\S{0,200}:)?tests?(?:[:_-][\w:-]+)?|t|verify|nextest|spec|--test|unittest|(?:\S*\/)?(?:run_?tests?|tests?)\.\w+)$/;

/** Whether a program and its arguments run tests. */
export function isTestCall([program = '', ...args]: readonly string[]): boolean {
  const name = basename(program);
  if (args.some((arg) => /^--?(?:help|version|collect-only|no-run|list(?:Tests)?)$|^(?:install|add)$/.test(arg)))
    return false;
  if (RUNNER.test(name)) return true;
  return HAS_TEST_TASK.test(name) && args.slice(0, 6).some((arg) => TEST_TASK.test(arg) || RUNNER.test(arg));
}

/** A file, what it must hold, and the command that it implies. */
const SIGNS: [file: string, holds: RegExp, command: string][] = [
  ['package.json', /"test"\s*:\s*"(?!echo )/, 'npm test'],
  ['Makefile', /^test:/m, 'make test'],
  ['Cargo.toml', /^/, 'cargo test'],
  ['go.mod', /^/, 'go test ./...'],
  ['pytest.ini', /^/, 'pytest'],
  ['conftest.py', /^/, 'pytest'],
  ['pyproject.toml', /pytest/, 'pytest'],
  ['setup.cfg', /pytest/, 'pytest'],
  ['tox.ini', /pytest/, 'pytest'],
  ['pom.xml', /^/, 'mvn test'],
  ['gradlew', /^/, './gradlew test'],
  ['.rspec', /^/, 'bundle exec rspec'],
  ['mix.exs', /^/, 'mix test'],
];

/** How a project's files say that its tests are run. */
export function testCommandOf(root: string): string | undefined {
  return SIGNS.find(
    ([file, holds]) => existsSync(join(root, file)) && holds.test(readFileSync(join(root, file), 'utf8')),
  )?.[2];
}
