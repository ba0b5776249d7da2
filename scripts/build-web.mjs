import { readdir, readFile, writeFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { build } from 'esbuild';

/** The bundled libraries and fonts are not installed beside the package, so their licences travel with it. */
async function licencesOf(inputs) {
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
  const texts = [...folders].sort().map(async (folder) => {
    const file = (await readdir(folder)).find((name) => /^(?:un)?licen[cs]e/i.test(name));
    const { name, license } = JSON.parse(await readFile(`${folder}/package.json`, 'utf8'));
    return `${name}\n\n${file ? await readFile(`${folder}/${file}`, 'utf8') : license}`;
  });
  return (await Promise.all(texts)).join('\n\n----\n\n');
}

export async function buildWeb() {
  const { metafile } = await build({
    entryPoints: { culprit: 'src/web/main.tsx' },
    outdir: 'dist/web/assets',
    entryNames: '[name]-[hash]',
    publicPath: '/assets',
    loader: { '.woff2': 'file', '.svg': 'file' },
    define: { 'process.env.NODE_ENV': '"production"' },
    bundle: true,
    minify: true,
    legalComments: 'none',
    metafile: true,
    format: 'esm',
    target: ['chrome123', 'firefox128', 'safari17.5'],
    logLevel: 'warning',
  });
  const names = Object.keys(metafile.outputs).map((path) => basename(path));
  // The shell names each file without its hash.
  const hashed = (_, stem, ending) =>
    `/assets/${names.find((name) => name.startsWith(`${stem}-`) && name.endsWith(ending))}`;
  const shell = await readFile('src/web/index.html', 'utf8');
  await writeFile('dist/web/index.html', shell.replace(/\/assets\/([\w-]+)(\.\w+)/g, hashed));
  await writeFile('dist/web/LICENSES.txt', await licencesOf(Object.keys(metafile.inputs)));
}
