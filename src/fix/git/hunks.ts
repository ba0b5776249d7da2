import { type Git, listOf } from '../../git.ts';
import type { Worktree } from './worktree.ts';

const ABSENT = '000000';
const RANGES = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/gm;

interface Change {
  path: string;
  oldMode: string;
  mode: string;
  oldBlob: string;
  blob: string;
}

interface File extends Pick<Change, 'path' | 'mode' | 'blob'> {
  /** Before the change. In Latin-1, which keeps any bytes as they are. */
  lines: string[];
}

interface Edit {
  at: number;
  removed: number;
  added: string[];
}

/** A run of changed lines. With no `edit`, it is a whole file that came, went, is binary or changed its mode. */
export interface Hunk {
  file: File;
  edit?: Edit;
}

const linesOf = async (git: Git, blob: string): Promise<string[]> =>
  (await git.bytes(['cat-file', 'blob', blob])).toString('latin1').split(/(?<=\n)/);

async function editsBetween(git: Git, from: string, to: string): Promise<Edit[]> {
  const shape = ['-U0', '--inter-hunk-context=0', '--no-color', '--no-ext-diff', '--no-textconv'];
  const ranges = [...(await git('diff', ...shape, from, to)).matchAll(RANGES)];
  const after = ranges.length > 0 ? await linesOf(git, to) : [];
  return ranges.map(([, start, count = '1', newStart, newCount = '1']) => {
    const [removed, first] = [Number(count), Number(newStart) - 1];
    // An empty range is numbered by the line before it.
    return { at: Number(start) - Math.sign(removed), removed, added: after.slice(first, first + Number(newCount)) };
  });
}

/** Where an edit falls once later ones are made. Unlike git, it doesn't mind a later change to the very next line. */
function moved(edit: Edit, later: Edit[]): Edit[] {
  const { at, removed, added } = edit;
  const earlier = later.filter((other) => other.at + other.removed <= at);
  if (!later.some((other) => !earlier.includes(other) && other.at < at + removed))
    return [{ ...edit, at: earlier.reduce((place, other) => place + other.added.length - other.removed, at) }];
  const isLineForLine = removed > 1 && added.length === removed;
  return isLineForLine
    ? added.flatMap((line, index) => moved({ at: at + index, removed: 1, added: [line] }, later))
    : [];
}

/** What has become of each file that differs, by its old path. */
async function changesBetween(git: Git, from: string, to: string, renames: string): Promise<Map<string, Change>> {
  const fields = listOf(await git('diff-tree', '-r', '-z', renames, from, to));
  const changes = new Map<string, Change>();
  while (fields.length > 0) {
    const [oldMode = '', mode = '', oldBlob = '', blob = '', status = ''] = (fields.shift() as string)
      .slice(1)
      .split(' ');
    const paths = fields.splice(0, status.startsWith('R') ? 2 : 1);
    changes.set(paths[0] as string, { path: paths.at(-1) as string, oldMode, mode, oldBlob, blob });
  }
  return changes;
}

/** The smallest parts in which a commit can be undone on top of `base`. Lines that were changed again stay as they are. */
export async function hunksAgainst({ git }: Worktree, commit: string, base: string): Promise<Hunk[]> {
  const since = await changesBetween(git, commit, base, '--find-renames');
  const hunks: Hunk[] = [];
  for (const [path, undo] of await changesBetween(git, commit, `${commit}^`, '--no-renames')) {
    const later = since.get(path);
    const isEdited = undo.oldMode === undo.mode && [undo, later ?? undo].every(({ mode }) => mode.startsWith('100'));
    const edits = isEdited ? await editsBetween(git, undo.oldBlob, undo.blob) : [];
    if (edits.length === 0) {
      if (!later) hunks.push({ file: { ...undo, lines: [] } });
      continue;
    }
    const file = { ...(later ?? undo), lines: await linesOf(git, later?.blob ?? undo.oldBlob) };
    const laterEdits = later ? await editsBetween(git, later.oldBlob, later.blob) : [];
    hunks.push(...edits.flatMap((edit) => moved(edit, laterEdits)).map((edit) => ({ file, edit })));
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
