import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { HIDDEN, isHidden } from '../shell/words.ts';
import type { Workspace } from './workspace.ts';

const BUILD_FOLDER =
  /^(?:node_modules|dist|_?build|out|target|obj|coverage|htmlcov|__pycache__|\.?venv|\.?te?mp|.+\.egg-info|cmake-build-.+|DerivedData|\.(?:next|nuxt|turbo|vite|svelte-kit|parcel-cache|cache|gradle|tox|nox|eggs|nyc_output|hypothesis|(?:pytest|mypy|ruff)_cache))$/;
const BUILD_FILE =
  /\.(?:py[co]|o|class|tsbuildinfo|tmp|orig|rej)$|^(?:\.coverage|coverage\.(?:out|xml)|\.DS_Store|\.eslintcache)$/;
const TEMPORARY = /^(?:\/private)?\/(?:tmp|var\/tmp|dev\/shm|var\/folders\/[^/]+\/[^/]+\/T)(?=\/|$)/;
const SYSTEM =
  /^(?:\/private)?\/(?:etc|usr|s?bin|lib\w*|boot|opt|sys|proc|dev|var|run|System|Library|Applications)(?:\/|$)/;
const DISK = /^\/dev\/(?:[shv]d[a-z]|xvd|nvme|r?disk\d|mmcblk|md\d|mapper\/)/;
const STREAM = /^\/dev\/(?:null|zero|std(?:in|out|err)|tty|fd\/\d+)$/;
/** What runs later by itself, or decides what an agent may do. */
const SETTINGS =
  /(?:^|\/)(?:\.git\/(?!info\/exclude$|.{0,300}\.lock$)[^/]+|\.mcp\.json|\.claude\/settings[\w.]*\.json|\.codex\/(?:hooks\.json|config\.toml)|culprit\/config\.json|culprit\.json)(?:\/|$)/;
const CREDENTIALS =
  /(?:^|\/)(?:\.ssh\/id_(?!.*\.pub$)|\.(?:ssh|aws|gnupg)(?:\/\**)?$|\.aws\/(?:credentials|sso\/cache)|\.(?:cargo|gem)\/credentials|\.config\/gcloud\/\w*(?:credentials|tokens)|\.azure\/\w*[tT]oken|\.vault-token|huggingface\/token$|\.pypirc|\.netrc|\.git-credentials|\.pgpass|\.kube\/config|\.docker\/config\.json|\.config\/gh\/hosts\.yml|\.codex\/auth\.json|\.claude\/\.credentials\.json|\.gnupg\/)|^\/etc\/g?shadow$/;

export const isWithin = (path: string, folder: string): boolean =>
  path === folder || path.startsWith(join(folder, '/'));
export const isCredentials = (path: string): boolean => CREDENTIALS.test(path);
export const isEnvFile = (path: string): boolean =>
  /(?:^|\/)\.env(?:\.[\w.]+|\.?\*)?$/.test(path) && !/\.(?:example|sample|template)$/.test(path);
export const isDisk = (path: string): boolean => DISK.test(path);
export const isStream = (path: string): boolean => STREAM.test(path);
const isPattern = (path: string): boolean => /[*?[]/.test(path);

/** Says what kind of place a path is, and keeps track of the files that a command makes and moves. */
export class Places {
  readonly workspace: Workspace;
  readonly created: string[] = [];
  /** Where files of value were moved to. */
  readonly filled: string[] = [];

  constructor(workspace: Workspace) {
    this.workspace = workspace;
  }

  /** Where a path may lead from each of these folders. Links are followed, except for the last name. */
  resolve(path: string, folders: readonly string[]): string[] {
    return (isAbsolute(path) ? ['/'] : folders).map((folder) => {
      const written = isAbsolute(path) ? path : `${folder}/${path}`;
      if (isHidden(written)) return written.startsWith(HIDDEN) ? written : written.replace(/\/\.\//g, '/');
      if (isStream(written)) return written;
      const [whole, { realPath }] = [resolve(written), this.workspace];
      return /\/\.?$/.test(written) ? realPath(whole) : join(realPath(dirname(whole)), basename(whole));
    });
  }

  exists(path: string): boolean {
    return this.created.includes(path) || (!isHidden(path) && this.workspace.exists(path));
  }

  create(path: string): void {
    if (!isHidden(path) && !isPattern(path) && !this.exists(path)) this.created.push(path);
  }

  isInProject(path: string): boolean {
    const { root, home } = this.workspace;
    // Run from a home folder or above it, there is no project to speak of.
    return isWithin(path, root) && !isWithin(home, root);
  }

  isScratch(path: string): boolean {
    return [...this.created, ...this.workspace.created].some((made) => isWithin(path, made));
  }

  isTemporary(path: string): boolean {
    return TEMPORARY.test(path);
  }

  /** The root, a top folder, a home folder, or everything in one of them. */
  isVital(path: string): boolean {
    const folder = path.replace(/(?:\/\.?\*+){1,64}$/, '') || '/';
    if (isHidden(folder) || this.isInProject(folder) || folder === '/tmp') return false;
    const isTop = dirname(folder) === '/' && SYSTEM.test(folder);
    return isTop || isWithin(this.workspace.home, folder) || /^\/(?:home|Users)(?:\/[^/]+)?$/.test(folder);
  }

  isSystem(path: string): boolean {
    if (SETTINGS.test(path)) return true;
    if (this.isInProject(path)) return false;
    const { home } = this.workspace;
    // What is unpacked or copied over a home folder may land on any of its settings.
    if (path === home) return path !== this.workspace.root;
    if (path.startsWith(`${home}/.`)) return !isWithin(path, `${home}/.cache`);
    return SYSTEM.test(path) && !this.isTemporary(path);
  }

  /** For what is deleted or moved away, which takes along all that is in it. */
  holdsSystem(path: string): boolean {
    return this.isSystem(path) || /\/\.(?:claude|codex)(?:\/\*)?$/.test(path);
  }

  /** A file that is there, and of which neither git nor a build could give back a copy. */
  isOnlyCopy(path: string): boolean {
    const { root, exists, isFolder, isTracked } = this.workspace;
    if (isHidden(path) || path.startsWith('/dev/') || !exists(path) || isFolder(path) || this.isDisposable(path))
      return false;
    // Outside git there is no telling an edit from a loss.
    return !isWithin(path, root) || isEnvFile(path) || (exists(`${root}/.git`) && !isTracked(path));
  }

  /** Build output, the agent's own files, and what lies in a temporary folder. */
  isDisposable(path: string): boolean {
    const { root, home, filled, disposable, isTracked } = this.workspace;
    const overlaps = (other: string): boolean =>
      isWithin(other, path.replace(/\/[^/]*[*?[].*/, '')) || isWithin(path, other);
    if (isHidden(path) || isWithin(root, path) || isWithin(home, path)) return false;
    if ([...this.filled, ...filled].some(overlaps)) return false;
    if (this.isScratch(path)) return !this.isInProject(path) || !isTracked(path);
    if (!this.isInProject(path)) {
      const [, top = ''] = path.replace(TEMPORARY, '').split('/');
      const holdsProject = isWithin(path, home) || isWithin(path, root);
      return (
        this.isTemporary(path) &&
        top !== '' &&
        !isPattern(top) &&
        !holdsProject &&
        !this.workspace.exists(`${path}/.git`)
      );
    }
    const names = path.slice(root.length + 1).split('/');
    const isOutput = names.some((name) => BUILD_FOLDER.test(name) || disposable.includes(name));
    return (isOutput || BUILD_FILE.test(basename(path))) && !names.includes('.git') && !isTracked(path);
  }
}
