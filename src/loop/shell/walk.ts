import type { AndOr, Assignment, Command, For, Redirection, SyntaxNode, WordPart } from 'unbash';
import { forEachChild, parse } from 'unbash';
import type { Scope } from './scope.ts';
import { argumentsOf, type Expander, HIDDEN, textOf, valueOfWord } from './words.ts';

const MAX_LOOP_VALUES = 12;
const OWN_JOB = '%+';

/** What is known of the data in a pipe. */
export interface Stream {
  text?: string;
  /** It lists files that match these patterns. */
  paths?: string[];
  isDownload?: boolean;
  /** It is a program that was just built from the project's source. */
  isCompiled?: boolean;
  /** It is the committed version of this file. */
  committed?: string | undefined;
}

export interface Call {
  /** The program and its arguments. It is empty for a bare redirection. */
  argv: string[];
  /** The variables that are set for this call alone. */
  environment: Map<string, string>;
  input: Stream | undefined;
  scope: Scope;
}

export interface Visitor {
  /** Hears of each simple command, and tells what it prints. */
  call(call: Call): Stream;
  redirect(operator: string, path: string, output: Stream, scope: Scope): void;
  /** The script can't be read to its end. */
  unreadable(why: string): void;
  /** A function that starts itself twice over. */
  forkBomb(): void;
}

const DOWNLOADED = `${HIDDEN}download${HIDDEN}`;
/** Whether an argument holds what a substitution fetched from the network. */
export const holdsDownload = (text: string): boolean => text.includes(DOWNLOADED);

/** Goes through a script in the order that a shell would, and runs nothing. */
export class Walk implements Expander {
  readonly #visitor: Visitor;
  readonly #scope: Scope;
  readonly #functions: Map<string, SyntaxNode | undefined>;

  constructor(visitor: Visitor, scope: Scope, functions = new Map<string, SyntaxNode | undefined>()) {
    this.#visitor = visitor;
    this.#scope = scope;
    this.#functions = functions;
  }

  script(source: string, input?: Stream): Stream {
    return this.#visit(parse(source), input);
  }

  variable(name: string): string {
    return this.#scope.get(name);
  }

  substitute(part: WordPart): string {
    if (part.type !== 'CommandExpansion' && part.type !== 'ProcessSubstitution') {
      forEachChild(part, (child) => this.#visit(child));
      return HIDDEN;
    }
    if (!part.script) this.#visitor.unreadable('it is nested too deeply');
    const { text, isDownload } = part.script ? this.#subshell().#visit(part.script) : ({} as Stream);
    if (isDownload) return DOWNLOADED;
    return part.type === 'CommandExpansion' && text !== undefined ? text.replace(/\n$/, '') : HIDDEN;
  }

  #subshell(): Walk {
    return new Walk(this.#visitor, this.#scope.copy(), new Map(this.#functions));
  }

  /** Visits commands that may not run. */
  #maybe(visit: () => void): Stream {
    const earlier = this.#scope.copy();
    visit();
    this.#scope.doubt(earlier);
    return {};
  }

  #visit(node: SyntaxNode, input?: Stream): Stream {
    switch (node.type) {
      case 'Script':
      case 'CompoundList': {
        if (node.type === 'Script' && node.errors?.[0]) this.#visitor.unreadable(node.errors[0].message);
        const outputs = node.commands.map((statement) => this.#visit(statement, input));
        return outputs.length === 1 ? (outputs[0] as Stream) : { isDownload: outputs.some((it) => it.isDownload) };
      }
      case 'Statement':
        this.#scope.goOnRegardless();
        // As a job, the process is known to be this script's own.
        if (node.background) this.#scope.variables.set('!', OWN_JOB);
        return (node.background ? this.#subshell() : this).#visit(node.command, input);
      case 'Command':
        return this.#command(node, input);
      case 'AndOr':
        return this.#chain(node, input);
      case 'Pipeline':
        return (
          node.commands.reduce<Stream | undefined>((piped, each) => this.#subshell().#visit(each, piped), input) ?? {}
        );
      case 'Subshell':
        return this.#subshell().#visit(node.body, input);
      case 'BraceGroup':
        return this.#visit(node.body, input);
      case 'Redirected':
        return this.#redirected(node.redirects, input, (given) => this.#visit(node.command, given));
      case 'Function':
        this.#functions.set(node.name.value, node.body);
        if (startsItself(node.body, node.name.value)) this.#visitor.forkBomb();
        // It may be called in ways that can't be seen, such as by a trap.
        return this.#subshell().#callFunction(node.name.value, input);
      case 'For':
        return this.#loop(node, input);
      case 'CommandExpansion':
      case 'ProcessSubstitution':
        return { text: this.substitute(node) };
      case 'While':
      case 'ArithmeticFor':
      case 'Select':
        // The second round sees what the first has changed.
        this.#children(node, input);
    }
    return this.#children(node, input);
  }

  #children(node: SyntaxNode, input: Stream | undefined): Stream {
    forEachChild(node, (child) => this.#maybe(() => this.#visit(child, input)));
    return {};
  }

  #chain({ commands, operators }: AndOr, input: Stream | undefined): Stream {
    const doubts: Scope[] = [];
    let isDownload = false;
    for (const [index, command] of commands.entries()) {
      const isFallback = operators[index - 1] === '||';
      if (isFallback && index === commands.length - 1 && leaves(command)) {
        this.#subshell().#visit(command, input);
        // What follows runs only if all before this worked.
        if (!operators.slice(0, -1).includes('||')) this.#scope.fallback = [];
        break;
      }
      if (isFallback) {
        this.#scope.goOnRegardless();
        for (const earlier of doubts) this.#scope.doubt(earlier);
      }
      if (index > 0) doubts.push(this.#scope.copy());
      const walkOn = (): Stream => this.#visit(command, input);
      isDownload = (isFallback ? this.#maybe(walkOn) : walkOn()).isDownload || isDownload;
    }
    for (const earlier of doubts) this.#scope.doubt(earlier);
    return { isDownload };
  }

  #loop({ name, wordlist, body }: For, input: Stream | undefined): Stream {
    const listed = wordlist?.flatMap((word) => argumentsOf(word, this)) ?? [];
    const values = listed.length > 0 && listed.length <= MAX_LOOP_VALUES ? listed : [HIDDEN];
    for (const value of [...values, ...values.slice(-1)]) {
      this.#maybe(() => {
        this.#scope.variables.set(name.value, value);
        this.#visit(body, input);
      });
    }
    return {};
  }

  #callFunction(name: string, input: Stream | undefined): Stream {
    const body = this.#functions.get(name);
    this.#functions.set(name, undefined);
    const output = body ? this.#maybe(() => this.#visit(body, input)) : {};
    this.#functions.set(name, body);
    return output;
  }

  #assigned(assignment: Assignment): [string, string] {
    const { name, value, append, index } = assignment;
    if (value.type === 'Word' && !append && !index) return [name, valueOfWord(value, this)];
    this.#children(assignment, undefined);
    return [name, HIDDEN];
  }

  #command(command: Command, input: Stream | undefined): Stream {
    const environment = new Map(command.prefix.flatMap((it) => (it.type === 'Assignment' ? [this.#assigned(it)] : [])));
    const argv = [...(command.name ? [command.name] : []), ...command.args].flatMap((word) =>
      word.type === 'Word' ? argumentsOf(word, this) : [this.#assigned(word).join('=')],
    );
    return this.#redirected(command.redirects, input, (given) => {
      const [name = ''] = argv;
      if (this.#functions.get(name)) return this.#callFunction(name, given);
      // Inside its own body, a function's name may mean the program, so it is judged as one.
      const output = this.#visitor.call({ argv, environment, input: given, scope: this.#scope });
      if (argv.length === 0) for (const [variable, value] of environment) this.#scope.variables.set(variable, value);
      return output;
    });
  }

  #redirected(redirects: readonly Redirection[], piped: Stream | undefined, run: (input?: Stream) => Stream): Stream {
    let input = piped;
    const files: { operator: string; path: string; isOutput: boolean }[] = [];
    for (const redirect of redirects) {
      if (redirect.type === 'HereDoc') {
        const { parts, text } = redirect.body;
        input = { text: parts ? textOf(parts, this) : text };
        continue;
      }
      const { operator, descriptor, target } = redirect;
      const path = target ? valueOfWord(target, this) : HIDDEN;
      if (operator.startsWith('<'))
        input = { isDownload: holdsDownload(path), ...(operator === '<<<' && { text: path }) };
      if (operator === '<<<' || (operator.endsWith('&') && /^[\d-]+$/.test(path))) continue;
      const isOutput = operator.includes('>') && (descriptor?.type !== 'FileDescriptor' || descriptor.value === 1);
      files.push({ operator, path, isOutput });
    }
    const scope = this.#scope.copy();
    const output = run(input);
    for (const { operator, path, isOutput } of files)
      this.#visitor.redirect(operator, path, isOutput ? output : {}, scope);
    return files.some(({ isOutput }) => isOutput) ? {} : output;
  }
}

const leaves = (node: SyntaxNode): boolean => node.type === 'Command' && node.name?.value === 'exit';

function startsItself(node: SyntaxNode, name: string): boolean {
  const isItself = (each: SyntaxNode): boolean => each.type === 'Command' && each.name?.value === name;
  let found = node.type === 'Pipeline' && node.commands.filter(isItself).length > 1;
  forEachChild(node, (child) => {
    found ||= startsItself(child, name);
  });
  return found;
}
