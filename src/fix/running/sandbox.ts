import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { SandboxManager, type SandboxRuntimeConfig } from '@anthropic-ai/sandbox-runtime';
import { rgPath } from '@vscode/ripgrep';
import { runCommand } from '../../loop/done/run.ts';
import { environmentIn, type Places } from './environment.ts';
import { preludeFor } from './prelude.ts';

const SECRETS_AT_HOME =
  `.ssh .aws .azure .gnupg .kube .docker .netrc .npmrc .yarnrc.yml .pypirc .git-credentials .gitconfig .config
  .cargo/credentials .cargo/credentials.toml .m2/settings.xml .gradle/gradle.properties .gem/credentials .claude .claude.json .codex
  .bashrc .zshrc .profile .bash_profile .zshenv .bash_history .zsh_history .password-store .local/share/keyrings .mozilla
  .cache/huggingface/token Library/Keychains`.split(/\s+/);

export const SANDBOX_NEEDS = 'On Linux it needs bubblewrap, socat and user namespaces.';

export interface Confinement extends Places {
  /** Inside the worktree, and still closed to writing. */
  readOnly: string[];
  /** More that may not be read. */
  hidden: string[];
}

/** The library gives every command these to write in. */
const lentByDefault = (): string[] => ['/tmp/claude', join(homedir(), '.npm/_logs')].filter(existsSync);

/** The operating system's sandbox. A process can have only one. */
export class Sandbox {
  readonly #config: SandboxRuntimeConfig;

  private constructor({ worktree, home, temp, readOnly, hidden }: Confinement) {
    this.#config = {
      network: { allowedDomains: [], deniedDomains: [] },
      filesystem: {
        allowWrite: [worktree, home, temp],
        denyWrite: [...readOnly, ...lentByDefault()],
        denyRead: [...SECRETS_AT_HOME.map((name) => join(homedir(), name)), ...hidden].filter(existsSync),
      },
      ripgrep: { command: rgPath },
    };
  }

  /** Gives the reason instead, if none can start. */
  static async open(confinement: Confinement): Promise<Sandbox | string> {
    const sandbox = new Sandbox(confinement);
    const missing = SandboxManager.checkDependencies({ command: rgPath }).errors;
    if (missing.length > 0) return missing.join(', ');
    try {
      await SandboxManager.initialize(sandbox.#config);
      const env = environmentIn(confinement, []);
      const trial = await runCommand(await sandbox.wrap('true', []), { cwd: confinement.worktree, env });
      if (trial.exitCode !== 0) throw new Error(trial.output.trim().split('\n', 1)[0]);
      return sandbox;
    } catch (error) {
      await sandbox.close();
      return (error as Error).message;
    }
  }

  /** The command that runs this one inside, after `scene`, able to reach only these hosts. Commands must run one at a time. */
  wrap(command: string, hosts: string[], scene = ''): Promise<string> {
    SandboxManager.updateConfig({ ...this.#config, network: { allowedDomains: hosts, deniedDomains: [] } });
    return SandboxManager.wrapWithSandbox([scene, ...preludeFor(command, hosts), command].join('\n'));
  }

  afterCommand(): void {
    SandboxManager.cleanupAfterCommand();
  }

  close(): Promise<void> {
    return SandboxManager.reset();
  }
}
