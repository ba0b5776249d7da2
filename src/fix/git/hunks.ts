import { listOf } from './git.ts';
import type { Worktree } from './worktree.ts';

const ABSENT = '000000';
const RANGES = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/gm;

interface File {
  path: string;
  mode: string;
  blob: string;
  /** Before the change. In Latin-1, which keeps any bytes as they are. */
  lines: string[];
}

/** A run of changed lines. With no `edit`, it is a whole file that came, went, is binary or changed its mode. */
export interface Hunk {
  file: File;
  edit?: { at: number; removed: number; added: string[] };
}

/** The change between two trees, in the smallest parts that can be made alone. */
export async function hunksBetween({ git }: Worktree, from: string, to: string): Promise<Hunk[]> {
  const fields = listOf(await git('diff-tree', '-r', '-z', '--no-renames', from, to));
  const linesOf = async (blob: string): Promise<string[]> =>
    (await git.bytes(['cat-file', 'blob', blob])).toString('latin1').split(/(?<=\n)/);
  const hunks: Hunk[] = [];
  for (let at = 0; at < fields.length; at += 2) {
    const [oldMode, mode = '', oldBlob = '', blob = ''] = (fields[at] as string).slice(1).split(' ');
    const file: File = { path: fields[at + 1] as string, mode, blob, lines: [] };
    const isEdited = oldMode === mode && mode.startsWith('100');
    const shape = ['-U0', '--inter-hunk-context=0', '--no-color', '--no-ext-diff', '--no-textconv'];
    const ranges = isEdited ? [...(await git('diff', ...shape, oldBlob, blob)).matchAll(RANGES)] : [];
    if (ranges.length === 0) hunks.push({ file });
    const after = ranges.length > 0 ? await linesOf(blob) : [];
    if (ranges.length > 0) file.lines = await linesOf(oldBlob);
    for (const [, start, count = '1', newStart, newCount = '1'] of ranges) {
      const [removed, first] = [Number(count), Number(newStart) - 1];
      // An empty range is numbered by the line before it.
      hunks.push({
        file,
        edit: { at: Number(start) - Math.sign(removed), removed, added: after.slice(first, first + Number(newCount)) },
      });
    }
  }
  return hunks;
}

/** A file's text with these of its hunks made. */
export function textWith({ lines }: File, hunks: Hunk[]): string {
  const edits = hunks.flatMap(({ edit }) => edit ?? []).sort((a, b) => b.at - a.at);
  return edits
    .reduce((text, { at, removed, added }) => [...text.slice(0, at), ...added, ...text.slice(at + removed)], lines)
    .join('');
}

/** The tree that is `base` with these hunks made. */
export async function treeWith(worktree: Worktree, base: string, hunks: Hunk[]): Promise<string> {
  const { git } = worktree;
  const entries: string[] = [];
  for (const file of new Set(hunks.map((hunk) => hunk.file))) {
    const own = hunks.filter((hunk) => hunk.file === file);
    const blob = own[0]?.edit
      ? String(
          await git.bytes(['hash-object', '-w', '--no-filters', '--stdin'], Buffer.from(textWith(file, own), 'latin1')),
        ).trim()
      : file.blob;
    entries.push(`${file.mode === ABSENT ? 0 : file.mode} ${blob}\t${file.path}\0`);
  }
  const shown = await worktree.staged();
  await git('read-tree', '-m', '-i', base);
  await git.bytes(['update-index', '-z', '--index-info'], entries.join(''));
  const tree = await worktree.staged();
  // The index must go on describing the files that are there.
  await git('read-tree', '-m', '-i', shown);
  return tree;
}
