import { basename } from 'node:path';
import { Arguments } from '../shell/arguments.ts';
import type { Scope } from '../shell/scope.ts';
import type { Call, Stream } from '../shell/walk.ts';
import { HIDDEN, isHidden } from '../shell/words.ts';
import type { Effect, Sighting } from './effects.ts';
import { isDisk, isEnvFile, isStream, isWithin, type Places } from './places.ts';
import type { Survey } from './survey.ts';

/** Variables whose value other programs run as a command. */
const COMMAND_VARIABLE =
  /^(?:(?:GIT_|GH_|MAN)?PAGER|(?:GIT_|GIT_SEQUENCE_)?EDITOR|VISUAL|GIT_(?:SSH(?:_COMMAND)?|EXTERNAL_DIFF|ASKPASS)|PROMPT_COMMAND)$/;
/** Variables that change which code a known program runs. */
const LOADER_VARIABLE = /^(?:LD_PRELOAD|LD_AUDIT|DYLD_INSERT_LIBRARIES|BASH_ENV|IFS|GIT_CONFIG_\w+)$/;

/** Says what one call of a program does. */
export type Rule = (run: Invocation) => void;

/** One call of a program, with the words in which a rule says what it does. */
export class Invocation {
  readonly name: string;
  /** What is left of the arguments, after the subcommands that have been read. */
  args: string[];
  readonly input: Stream | undefined;
  scope: Scope;
  readonly places: Places;
  output: Stream;
  readonly #call: Call;
  readonly #survey: Survey;

  constructor(survey: Survey, call: Call) {
    const [program = '', ...args] = call.argv;
    this.#survey = survey;
    this.#call = call;
    this.name = basename(program);
    this.args = args;
    this.input = call.input;
    this.scope = call.scope;
    this.places = survey.places;
    this.output = { isDownload: call.input?.isDownload };
  }

  /** `valued` lists the flags that take a value. */
  parse(valued?: string): Arguments {
    return new Arguments(this.args, valued);
  }

  /** For programs whose first operand ends their own flags. */
  parseLeading(valued?: string): Arguments {
    return new Arguments(this.args, valued, { inOrder: true });
  }

  resolve(paths: readonly string[]): string[] {
    return paths.flatMap((path) => this.places.resolve(path, this.scope.folders));
  }

  note(kind: Sighting['kind'], more: Pick<Sighting, 'weight' | 'why'> = {}): void {
    if (kind === 'unknown') this.isNotToBeGranted();
    this.#survey.sightings.push({ kind, argv: this.#call.argv, ...more });
  }

  does(...effects: Effect[]): void {
    if (effects.includes('remote-write')) this.note('network');
    for (const effect of effects) this.note(effect);
  }

  /** It runs the project's own code, which no rule reads. */
  runsProject(): void {
    this.#survey.isTransparent = false;
  }

  /** It may be harmless, but that is for the agent's own permissions to say. */
  isNotToBeGranted(): void {
    this.#survey.isGrantable = false;
  }

  /** It gives a variable to the programs that follow. */
  sets(name: string, value: string): void {
    if (COMMAND_VARIABLE.test(name)) this.#survey.script(value, this.scope.copy());
    if (LOADER_VARIABLE.test(name) && this.name !== 'read') this.note('unknown', { why: `sets ${name}` });
    if (/^(?:PATH|NODE_OPTIONS)$/.test(name)) this.runsProject();
  }

  deletes(paths: readonly string[]): void {
    const all = this.resolve(paths);
    this.#survey.changed.push(...all);
    const vital = all.find((path) => this.places.isVital(path));
    const isRoutine = all.length > 0 && all.every((path) => this.places.isDisposable(path));
    this.note(
      'deletes',
      vital ? { weight: 'ruinous', why: `deletes ${vital}` } : isRoutine ? { weight: 'routine' } : {},
    );
    if (all.some((path) => this.places.holdsSystem(path))) this.note('system');
    if (all.some((path) => basename(path) === '.git')) this.does('discards-work', 'rewrites-history');
    if (!all.every((path) => this.places.isInProject(path))) this.isNotToBeGranted();
  }

  /** Puts something else in the place of these files, without reading them. */
  replaces(paths: readonly string[]): void {
    const lost = this.resolve(paths).find((path) => this.places.isOnlyCopy(path));
    if (lost) this.note('deletes', { why: `overwrites ${lost}` });
  }

  /** Writes these files anew. Within the project, that is how an agent edits. */
  overwrites(paths: readonly string[]): void {
    this.replaces(this.resolve(paths).filter((path) => !isWithin(path, this.places.workspace.root) || isEnvFile(path)));
  }

  /** Changes these files, or makes them. `content` is what they then hold. */
  writes(paths: readonly string[], content: Stream = {}): void {
    for (const path of this.resolve(paths).filter((each) => !isStream(each))) {
      const real = isHidden(path) ? path : this.places.workspace.realPath(path);
      if (/^\/dev\/(?:tcp|udp)\//.test(path)) this.does('remote-write');
      else if (isDisk(path)) this.note('system', { weight: 'ruinous', why: `overwrites the disk ${path}` });
      else if (this.places.isSystem(real)) this.note('system', { why: `changes ${real.replaceAll(HIDDEN, '…')}` });
      if (!this.places.isInProject(real) || isHidden(real)) this.#survey.isTransparent = false;
      this.places.create(path);
      this.#survey.changed.push(path);
      this.#survey.contents.set(path, content);
    }
  }

  /** What a file holds, if the agent wrote it. */
  contentOf(file: string): Stream | undefined {
    const [path = ''] = this.resolve([file]);
    if (this.#survey.contents.has(path)) return this.#survey.contents.get(path);
    const text = this.places.isScratch(path) && !isHidden(path) ? this.places.workspace.read(path) : undefined;
    return text === undefined ? undefined : { text };
  }

  /** It starts another program. */
  starts(argv: string[], { input = this.input, scope = this.scope } = {}): void {
    if (argv.length > 0) this.output = this.#survey.call({ argv, input, scope, environment: new Map() });
  }

  /** It has a shell run this text. */
  evaluates(script: string, scope = this.scope.copy(), input = this.input): void {
    this.output = this.#survey.script(script, scope, input);
  }

  /** The effects of a script that runs elsewhere, where no path is known. Nothing is noted. */
  effectsElsewhere(script: string): Sighting['kind'][] {
    return this.#survey.elsewhere(script);
  }
}
