import { readdir, stat } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { FORMAT_FILE } from '../decide/folder.ts';
import { type Content, contentOf, fileContent, peek } from './content.ts';
import { type JobDetails, Skipped, type SourceItem } from './job-input.ts';
import { asBadInput, Problem, problemWith } from './problem.ts';
import { layOutRun } from './run-layout.ts';

const MANIFEST_NAME = /\.(?:jsonl|ndjson)(?:\.gz)?$/i;
/** In a folder or archive, files with other endings are passed over. */
const READABLE_NAME = /^[^.]+$|\.(?:log|txt|out|err|output|xml|gz|zip|jsonl|ndjson|\d+)$/i;
const HIDDEN = /(?:^|\/)(?:\.[^/]+|node_modules|__MACOSX)(?:\/|$)/;

type Items = AsyncGenerator<SourceItem>;

/** `build-812.log` and `build-813.log` are runs of one job. `build-3.11.log` and `build-3.12.log` are two jobs. */
function jobNameOf(file: string): string {
  const name = basename(file)
    .replace(/(?:\.(?:log|txt|out|xml|gz)){1,4}$/i, '')
    .replace(/^[\d_. -]+/, '');
  const endsInVersion = /[a-z][_ -]?\d{1,2}\.\d{1,2}$/i.test(name);
  return (endsInVersion ? name : name.replace(/[_. #-]{1,8}[\d_. -]{0,64}$|\d{3,64}$/, '')) || 'job';
}

async function* readContent(content: Content, guessed: JobDetails, path?: string): Items {
  const { head, bytes } = await peek(content.bytes);
  // A file is closed until its turn comes, which may be on another thread.
  const opened = content.path ? fileContent(content.path, content.size, content.name) : { ...content, bytes };
  // Without its byte-order mark and zero bytes, the start reads the same in UTF-8 and UTF-16.
  const start = head
    .toString('latin1')
    .replace(/^[\xbb-\xff]+|\0/g, '')
    .trimStart();
  const isZip = head.length >= 4 && [0x04034b50, 0x06054b50].includes(head.readUInt32LE());
  const isManifest =
    MANIFEST_NAME.test(content.name) || /^\{(?=.*"repo" ?:)(?=.*"job" ?:)(?=.*"status" ?:)/.test(start);
  if (isZip || content.path) await content.bytes[Symbol.asyncIterator]().return?.();
  if (isZip) {
    yield* path
      ? readArchive(path, guessed)
      : [new Problem(content.name, 'a zip archive can only be read from a file of its own')];
  } else if (isManifest) {
    const { readManifest } = await import('./manifest.ts');
    yield* readManifest(opened, path ? dirname(path) : '.');
  } else {
    const isReport = /^<(?:\?xml|testsuite)/i.test(start) || /\.xml(?:\.gz)?$/i.test(content.name);
    const [log, reports] = isReport ? [[], [opened]] : [[opened], []];
    yield {
      given: {},
      guessed: { name: jobNameOf(content.name), ...guessed },
      log,
      reports,
      origin: { file: content.name },
    };
  }
}

async function* readEntries(
  root: string,
  paths: string[],
  open: (path: string) => Promise<Entry>,
  read: (path: string) => Items,
): Items {
  const { jobs, others } = layOutRun(
    paths.filter((path) => !HIDDEN.test(path)).sort(new Intl.Collator('en', { numeric: true }).compare),
  );
  for (const { name, path, files } of jobs) {
    const entries = await Promise.all(files.map((file) => open(file.path)));
    const log = entries.map(({ content }, index) => ({ ...content, step: files[index]?.step }));
    const file = join(root, path);
    yield {
      given: {},
      guessed: { name, time: entries[0]?.time, run: resolve(dirname(file)) },
      log,
      reports: [],
      origin: { file },
    };
  }
  for (const path of others) yield* READABLE_NAME.test(basename(path)) ? read(path) : [new Skipped(join(root, path))];
}

interface Entry {
  content: Content;
  time: number | undefined;
}

async function* readArchive(path: string, { time }: JobDetails): Items {
  const { openArchive } = await import('./zip.ts');
  const archive = await openArchive(path).catch((error) => problemWith(path, error));
  if (archive instanceof Problem) return yield archive;
  const content = (entry: string): Content => archive.entries.get(entry) as Content;
  try {
    yield* readEntries(
      path,
      [...archive.entries.keys()],
      async (entry) => ({ content: content(entry), time }),
      (entry) => readContent(content(entry), { time }),
    );
  } finally {
    archive.close();
  }
}

async function openFile(path: string): Promise<Entry> {
  const stats = await stat(path).catch(() => undefined);
  return { content: fileContent(path, stats?.isFile() ? stats.size : -1), time: stats && Math.floor(stats.mtimeMs) };
}

async function* readFile(path: string): Items {
  const { content, time } = await openFile(path);
  yield* readContent(content, { time }, path);
}

/** Links to folders are not followed, and a data folder is not entered. */
async function listFiles(root: string, folder: string, problems: Problem[]): Promise<string[]> {
  const entries = await readdir(join(root, folder), { withFileTypes: true }).catch((error) => {
    problems.push(problemWith(join(root, folder), asBadInput(error)));
    return [];
  });
  if (entries.some(({ name }) => name === FORMAT_FILE)) return [];
  const files: string[][] = [];
  for (const entry of entries.filter(({ name }) => !HIDDEN.test(name))) {
    const path = join(folder, entry.name);
    const isLinkToFolder =
      entry.isSymbolicLink() && (await stat(join(root, path)).catch(() => undefined))?.isDirectory();
    if (entry.isDirectory()) files.push(await listFiles(root, path, problems));
    else if (entry.isFile() || (entry.isSymbolicLink() && !isLinkToFolder)) files.push([path]);
  }
  return files.flat();
}

/** Manifests go first, so that the files which they name aren't read again as jobs of their own. */
async function* readFolder(root: string): Items {
  const problems: Problem[] = [];
  const paths = await listFiles(root, '', problems);
  yield* problems;
  if (paths.length + problems.length === 0) yield new Problem(root, 'the folder is empty');
  const named = new Set<string>();
  for (const manifest of paths.filter((path) => MANIFEST_NAME.test(path)).sort()) {
    named.add(resolve(root, manifest));
    for await (const item of readFile(join(root, manifest))) {
      if ('log' in item) for (const { name } of [...item.log, ...item.reports]) named.add(resolve(name));
      yield item;
    }
  }
  const loose = paths.filter((path) => !named.has(resolve(root, path)));
  yield* readEntries(
    root,
    loose,
    (path) => openFile(join(root, path)),
    (path) => readFile(join(root, path)),
  );
}

/** The jobs in a file, folder, archive or manifest, or on standard input for `-`. Read each before asking for the next. */
export async function* readSource(source: string): Items {
  if (source === '-')
    return yield* readContent(
      contentOf('stdin', -1, () => process.stdin),
      { time: Date.now() },
    );
  const stats = await stat(source).catch((error) => problemWith(source, asBadInput(error)));
  if (stats instanceof Problem) yield stats;
  else yield* stats.isDirectory() ? readFolder(source) : readFile(source);
}
