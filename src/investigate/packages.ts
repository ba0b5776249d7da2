export const DEPENDENCY_FILE =
  /(?:^|\/)(?:package(?:-lock)?\.json|[\w-]+\.lock|pnpm-lock\.yaml|Cargo\.toml|go\.(?:mod|sum)|pom\.xml|build\.gradle(?:\.kts)?|requirements[\w-]*\.txt|pyproject\.toml|Gemfile|composer\.json)$/;

const MAX_LINE_CHARS = 300;
/** Lock files and Maven give the version a line of its own, below the name. */
const VERSION_ALONE = /^(?:"?version\b|<version>)/;
const HEADINGS = [
  /^name = "(.+)"/,
  /^<artifactId>(.+)</,
  /^"(?:.*node_modules\/)([^"]{1,214})": \{/,
  /^"?(@?[\w./-]+)@.*:$/,
];
const WITH_VERSION = [
  /['"][\w.-]+:([\w.-]+):\d/, // Gradle
  /^"(@?[\w./-]+)": "(?:[~^>=]*\d|\w+:)/, // npm, Composer
  /^(?:require |gem )?['"]?([\w./-]+)['"]?(?:\[[^\]]*\])?(?:,? ?['"(]?[=~><]+ ?\d| v\d| \(\d| = (?:\{.*version = )?"[~^=>]*\d)/,
];

const firstMatch = (patterns: RegExp[], line: string): string | undefined =>
  patterns.reduce<string | undefined>((name, pattern) => name ?? pattern.exec(line)?.[1], undefined);

/** The packages whose versions a patch to dependency files changes, adds or removes. */
export function packagesChangedBy(patch: string): string[] {
  const changed = new Set<string>();
  let heading: string | undefined;
  for (const whole of patch.split('\n')) {
    const line = whole.slice(1, MAX_LINE_CHARS).trim();
    heading = whole.startsWith('@@') ? undefined : (firstMatch(HEADINGS, line) ?? heading);
    if (!/^[+-]/.test(whole)) continue;
    const name = VERSION_ALONE.test(line) ? heading : firstMatch(WITH_VERSION, line);
    if (name) changed.add(name);
  }
  return [...changed];
}

/** A package's name as code and errors may spell it: `example.com/Foo-Bar/v2` is `foo_bar`. */
export const spellingOf = (name: string): string =>
  name
    .replace(/\/v\d+$/, '')
    .replace(/^.*\//, '')
    .replaceAll('-', '_')
    .toLowerCase();
