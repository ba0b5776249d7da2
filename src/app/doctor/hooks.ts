import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { AGENTS } from '../../loop/hooks/protocol.ts';
import { installedHooks } from '../loop/install.ts';
import { checked, ok, problem, type Report } from './report.ts';

/** A hook names Node and Culprit by their paths, which an upgrade of either may move. */
export async function* checkHooks(): AsyncGenerator<Report> {
  for (const agent of AGENTS)
    for (const { file, argv, inProject } of await installedHooks(agent))
      yield checked(`${agent} hooks`, () => {
        const gone = argv.slice(0, 2).find((path) => isAbsolute(path) && !existsSync(path));
        const flags = `${inProject ? ' --project' : ''}${argv.includes('--shadow') ? ' --shadow' : ''}`;
        return gone
          ? problem(`Those in ${file} start ${gone}, which is gone. Run "culprit hook install ${agent}${flags}".`)
          : ok(`They are in ${file}.`);
      });
}
