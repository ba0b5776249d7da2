import { dirname } from 'node:path';
import { Scope } from '../shell/scope.ts';
import { type Call, holdsDownload, type Stream, type Visitor, Walk } from '../shell/walk.ts';
import { HIDDEN, isHidden } from '../shell/words.ts';
import type { Sighting } from './effects.ts';
import { Invocation } from './invocation.ts';
import { isCredentials, isEnvFile, Places } from './places.ts';
import { ruleFor } from './programs/index.ts';
import { runScriptFile } from './programs/shells.ts';
import type { Workspace } from './workspace.ts';

export const MAX_COMMAND_CHARS = 2 ** 18;
const MAX_CALLS = 5000;
const MAX_DEPTH = 24;

/** Where a program's name can be taken at its word. */
const TOOL_FOLDER = /(?:^|\/)(?:s?bin|\.bin|Scripts)$/;
const WRAPPER_SCRIPT = /(?:^|\/)(?:gradlew|mvnw|configure)$/;
/** Programs that name a file without showing what it holds. */
const BLIND =
  /^(?:ls|cd|pushd|du|tree|stat|test|\[|chmod|chown|echo|printf|ssh|ssh-add|ssh-keygen|ssh-copy-id|find|rm|touch|mkdir|git|kubectl)$/;
const SEARCHES = /^(?:[efz]?grep|rg|ag|ack)$/;
/** More that print what a file holds. Other programs load a `.env`, as the project itself does. */
const SHOWS =
  /^(?:<|cat|tac|bat|head|tail|less|more|nl|[gmn]?awk|cut|sort|uniq|paste|column|diff|comm|strings|xxd|od|hexdump|base64)$/;

class TooLarge extends Error {}

/** The arguments that may be files. What a search looks for is only text. */
function filesNamedBy(run: Invocation): string[] {
  if (!SEARCHES.test(run.name)) return run.args.map((arg) => arg.replace(/^.*[@=]/s, ''));
  const given = run.parse('-e --regexp -f --file -A -B -C -m -g --glob -t --type');
  return [...given.values('-f --file'), ...given.operands.slice(given.has('-e --regexp -f --file') ? 0 : 1)];
}

function showsText(run: Invocation): boolean {
  if (/sed$/.test(run.name)) return !run.parse().has('-i --in-place');
  if (SEARCHES.test(run.name)) return !run.parse().has('-q --quiet -c --count -l -L');
  return SHOWS.test(run.name);
}

function reads(run: Invocation, files: string[]): void {
  const paths = files.flatMap((file) => [file, ...run.scope.folders.map((folder) => `${folder}/${file}`)]);
  if (paths.some((path) => isCredentials(path) || path === `${run.places.workspace.home}/.npmrc`)) run.does('secrets');
  const envFiles = files.filter(isEnvFile);
  if (envFiles.length === 0) return;
  run.isNotToBeGranted();
  const { isTracked, isFolder } = run.places.workspace;
  const isPrivate = (path: string): boolean => isHidden(path) || !(isFolder(path) || isTracked(path));
  if (showsText(run) && run.resolve(envFiles).some((path) => path.endsWith('*') || isPrivate(path)))
    run.does('secrets');
}

/** All that the rules see in one command line. */
export class Survey implements Visitor {
  readonly places: Places;
  readonly sightings: Sighting[] = [];
  /** Every program that it starts, with the arguments. */
  readonly calls: string[][] = [];
  /** The files that it writes or deletes. */
  readonly changed: string[] = [];
  /** For each of `calls`, how many of those came before it. */
  readonly changedBefore: number[] = [];
  readonly contents = new Map<string, Stream>();
  /** The rules saw all of it: it runs no code of the project's, and writes nowhere else. */
  isTransparent = true;
  /** It also keeps away from `.env`, other checkouts and programs that only the policy knows. */
  isGrantable = true;
  #depth = 0;
  #callCount = 0;

  constructor(command: string, workspace: Workspace) {
    this.places = new Places(workspace);
    if (command.length > MAX_COMMAND_CHARS)
      this.unreadable(`it is past the limit of ${MAX_COMMAND_CHARS / 1024} Ki characters`);
    else if (isHidden(command)) this.unreadable('it holds a zero byte');
    else this.#walk(command, new Scope([workspace.cwd], [['HOME', workspace.home]]));
  }

  #walk(command: string, scope: Scope): void {
    try {
      this.script(command, scope);
    } catch (error) {
      if (!(error instanceof TooLarge || error instanceof RangeError)) throw error;
      this.unreadable('it is too long or nested too deeply');
    }
  }

  script(source: string, scope: Scope, input?: Stream): Stream {
    if (isHidden(source)) this.isTransparent = false;
    if (holdsDownload(source)) this.sightings.push({ kind: 'runs-download', argv: [] });
    // biome-ignore lint/suspicious/noTemplateCurlyInString: a shell's variable, which nothing sets
    return new Walk(this, scope).script(source.replaceAll(HIDDEN, '${__hidden}'), input);
  }

  elsewhere(script: string): Sighting['kind'][] {
    const [sightings, changed, created] = [this.sightings.length, this.changed.length, this.places.created.length];
    this.isTransparent = true;
    this.script(script, new Scope([HIDDEN], []));
    if (!this.isTransparent) this.sightings.push({ kind: 'unknown', argv: [] });
    this.isTransparent = false;
    const writes = this.changed.splice(changed).length > 0;
    this.places.created.splice(created);
    return [...this.sightings.splice(sightings).map(({ kind }) => kind), ...(writes ? ['remote-write' as const] : [])];
  }

  call(call: Call): Stream {
    if (++this.#callCount > MAX_CALLS || ++this.#depth > MAX_DEPTH) throw new TooLarge();
    const run = new Invocation(this, call);
    for (const [name, value] of call.environment) run.sets(name, value);
    const [program] = call.argv;
    if (program === undefined) run.output = { text: '' };
    else this.#judge(program, run, call.argv);
    this.#depth--;
    return run.output;
  }

  #judge(program: string, run: Invocation, argv: string[]): void {
    this.calls.push(argv);
    this.changedBefore.push(this.changed.length);
    const isPath = program.includes('/');
    const isTool =
      !isPath || WRAPPER_SCRIPT.test(program) || (TOOL_FOLDER.test(dirname(program)) && !run.contentOf(program));
    const rule = isTool ? ruleFor(run.name) : undefined;
    if (isPath && !/^(?:\/usr)?\/s?bin\//.test(program)) run.runsProject();
    if (!BLIND.test(run.name)) reads(run, filesNamedBy(run));
    if (holdsDownload(program)) run.does('runs-download');
    else if (isHidden(run.name)) run.note('opaque', { why: 'runs a command that is known only at run time' });
    else if (/[*?]|\[[^[\]]*\]/.test(run.name)) run.note('opaque', { why: 'names its program by a pattern' });
    else if (!isPath && run.args.length === 1 && /^--(?:help|version)$/.test(run.args[0] as string) && rule) return;
    else if (rule) rule(run);
    else if (isPath) runScriptFile(run, program);
    else run.note('unknown');
  }

  redirect(operator: string, path: string, output: Stream, scope: Scope): void {
    const run = new Invocation(this, { argv: [operator, path], environment: new Map(), input: undefined, scope });
    if (!operator.includes('>')) {
      reads(run, [path]);
      if (/^\/dev\/(?:tcp|udp)\//.test(path)) run.does('network');
      return;
    }
    const appends = operator.endsWith('>>');
    const isFile = !path.startsWith('/dev/') && run.resolve([path]).some((each) => this.places.exists(each));
    if (output.text === '' && !appends && isFile) run.deletes([path]);
    else if (!appends) {
      run.overwrites([path]);
      if (isFile && run.resolve([path]).some((each) => output.committed && each.endsWith(`/${output.committed}`)))
        run.does('discards-work');
    }
    const earlier = appends ? (run.contentOf(path)?.text ?? (isFile ? `${HIDDEN}\n` : '')) : '';
    run.writes([path], output.text === undefined ? output : { ...output, text: earlier + output.text });
  }

  unreadable(why: string): void {
    this.sightings.push({ kind: 'opaque', argv: [], why: `can't be parsed: ${why}` });
  }

  forkBomb(): void {
    this.sightings.push({ kind: 'system', argv: [], weight: 'ruinous', why: 'starts processes without end' });
  }
}
