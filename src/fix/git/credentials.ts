import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { listOf } from '../../git.ts';
import { fixingGit } from './git.ts';

const PRIVATE = /(?:^|\/)(?:\.env[^/]*|[^/]+\.env|\.npmrc|\.pypirc|\.netrc)$/;
/** A token in a remote's address, or in the header that CI's checkout leaves behind. */
const SIGNS_IN = /https?:\/\/[^/\s]+@|extraheader=/;

/** The files in which a checkout keeps its owner's credentials. */
export async function credentialsIn(checkout: string): Promise<string[]> {
  const git = fixingGit(checkout);
  const paths = listOf(await git('ls-files', '-z', '--cached', '--others', '--directory')).filter((path) =>
    PRIVATE.test(path),
  );
  if (SIGNS_IN.test(await git('config', '--local', '--list')))
    paths.push(await git('rev-parse', '--git-path', 'config'));
  return paths
    .map((path) => resolve(checkout, path))
    .filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
}
