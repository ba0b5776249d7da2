import { readdirSync, readFileSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { tokenizer } from 'acorn';
import { build, transformSync } from 'esbuild';

const BUNDLE = resolve('node_modules/.cache/patterns.mjs');
const SOURCE = /(?<!\.d)\.(tsx?)$/;
const loaderOf = (file) => SOURCE.exec(file)[1];
const lineAt = (text, index) => text.slice(0, Math.max(0, index)).split('\n').length;

function literalsIn(file) {
  const text = readFileSync(file, 'utf8');
  const tokens = [...tokenizer(transformSync(text, { loader: loaderOf(file) }).code, { ecmaVersion: 'latest' })];
  return tokens
    .filter(({ type }) => type.label === 'regexp')
    .map(({ value }) => ({ place: `${file}:${lineAt(text, text.indexOf(value.pattern))}`, pattern: value.value }));
}

/** Loads the modules, and notes each pattern that they put together as they start. */
async function assembledIn(files) {
  const found = [];
  globalThis.notedRegExp = (place, ...args) => {
    found.push({ place, pattern: new RegExp(...args) });
    return new RegExp(...args);
  };
  const noted = ({ path }) => ({
    loader: loaderOf(path),
    contents: readFileSync(path, 'utf8').replace(
      /new RegExp\(/g,
      (_, at, text) => `notedRegExp('${relative('.', path)}:${lineAt(text, at)}', `,
    ),
  });
  await build({
    stdin: { contents: files.map((file) => `import './${file}';`).join('\n'), resolveDir: '.' },
    plugins: [{ name: 'note', setup: ({ onLoad }) => onLoad({ filter: /\.tsx?$/ }, noted) }],
    bundle: true,
    packages: 'external',
    format: 'esm',
    outfile: BUNDLE,
  });
  await import(pathToFileURL(BUNDLE));
  return found;
}

/** Every pattern in src/, each once. */
export async function patternsOfSource() {
  const files = readdirSync('src', { recursive: true })
    .filter((name) => SOURCE.test(name))
    .map((name) => `src/${name}`);
  const assembling = files.filter((file) => /new RegExp\(|\/patterns\.ts/.test(readFileSync(file, 'utf8')));
  return [...files.flatMap(literalsIn), ...(await assembledIn(assembling))];
}
