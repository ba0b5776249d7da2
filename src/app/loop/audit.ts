import { createReadStream, existsSync } from 'node:fs';
import { readdir, realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { BadInput } from '../../logs/bad-input.ts';
import { Audit, type AuditReport } from '../../loop/audit/audit.ts';
import { readTranscript } from '../../loop/transcripts/read.ts';
import { asBadInput, type Problem, problemWith } from '../../sources/problem.ts';
import { Refusal } from '../errors.ts';
import { loadSettings } from '../settings.ts';
import { homeOf } from './install.ts';

export interface Audited extends AuditReport {
  transcripts: number;
  damagedLines: number;
  /** The first few, as `file:row`. */
  damaged: string[];
}

const NAMED_DAMAGE = 5;

function usualFolders(): string[] {
  const folders = [
    join(homeOf('claude'), 'projects'),
    join(homeOf('codex'), 'sessions'),
    join(homeOf('codex'), 'archived_sessions'),
  ];
  const found = folders.filter((folder) => existsSync(folder));
  if (found.length === 0)
    throw new Refusal(`There are no transcripts in ${folders.slice(0, 2).join(' or ')}. Name a file or a folder.`);
  return found;
}

async function filesAt(path: string): Promise<string[]> {
  if (path === '-' || !(await stat(path)).isDirectory()) return [path];
  const names = (await readdir(path, { recursive: true })).filter((name) => /\.jsonl(?:\.zst)?$/i.test(name));
  if (names.length === 0) throw new BadInput('the folder holds no .jsonl file');
  return names.sort().map((name) => join(path, name));
}

/** With no path, it reads the agents' own folders. */
export async function audit(paths: string[], onProblem: (problem: Problem) => void): Promise<Audited | undefined> {
  const totals = new Audit((await loadSettings()).prices);
  const seen = new Set<string>();
  const files = { transcripts: 0, damagedLines: 0, damaged: [] as string[] };
  const read = async (file: string, isNamed: boolean): Promise<void> => {
    const real = file === '-' ? file : await realpath(file).catch(() => file);
    if (seen.has(real)) return;
    seen.add(real);
    if (file.endsWith('.zst')) throw new BadInput('compressed; unpack it with "zstd -d" first');
    const { transcript, damaged } = await readTranscript(file === '-' ? process.stdin : createReadStream(file));
    if (!transcript && isNamed) throw new BadInput('not a transcript of Claude Code or Codex');
    if (transcript) totals.add(transcript);
    files.transcripts += Number(transcript !== undefined);
    files.damagedLines += damaged.length;
    files.damaged.push(...damaged.slice(0, NAMED_DAMAGE - files.damaged.length).map((row) => `${file}:${row}`));
  };
  const reporting = (path: string) => (error: unknown) => void onProblem(problemWith(path, asBadInput(error)));
  for (const path of paths.length > 0 ? paths : usualFolders())
    for (const file of (await filesAt(path).catch(reporting(path))) ?? [])
      await read(file, file === path).catch(reporting(file));
  return files.transcripts > 0 ? { ...totals.report(), ...files } : undefined;
}
