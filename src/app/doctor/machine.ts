import { SANDBOX_NEEDS, Sandbox } from '../../fix/running/sandbox.ts';
import { gitIn } from '../../git.ts';
import { checked, ok, problem, type Report, type Result, warning } from './report.ts';

const checkGit = (): Promise<Result> =>
  gitIn('/')('--version').then(ok, () => problem('git does not run. Install it, and put it on the PATH.'));

async function checkSandbox(scratch: string): Promise<Result> {
  const sandbox = await Sandbox.open({ worktree: scratch, home: scratch, temp: scratch, readOnly: [], hidden: [] });
  if (typeof sandbox === 'string')
    return warning(`None can start, which only "culprit fix" needs: ${sandbox}. ${SANDBOX_NEEDS}`);
  sandbox.afterCommand();
  await sandbox.close();
  return ok('It starts.');
}

export async function* checkMachine(scratch: string): AsyncGenerator<Report> {
  yield checked('git', checkGit);
  yield checked('sandbox', () => checkSandbox(scratch));
}
