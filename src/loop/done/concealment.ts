import { basename } from 'node:path';
import { forEachChild, parse, type SyntaxNode } from 'unbash';

/** What a command line may hide of a failure: nothing, its exit status, or also the lines that report it. */
export type Concealment = 'nothing' | 'status' | 'output';

/** These let the end of the output through, where runners sum up. */
const KEEPS_THE_END = /^(?:tail|tee|cat|nl|ts)$/;
const SETS_UP = /^(?:cd|export|set|source|\.|unset|echo|)$/;
const ONLY_SHOWS = /^(?:git|ls|cat|echo|printf|find|grep|sed)$/;

const argvOf = (node: SyntaxNode | undefined): string[] =>
  node?.type === 'Command' ? [node.name, ...node.args].map((word) => (word?.type === 'Word' ? word.value : '')) : ['?'];
const nameOf = (node: SyntaxNode | undefined): string => basename(argvOf(node)[0] ?? '');

function concealedBy(node: SyntaxNode, source: string): Concealment {
  switch (node.type) {
    case 'Pipeline': {
      const [first, ...filters] = node.commands;
      if (!ONLY_SHOWS.test(nameOf(first)) && filters.some((filter) => !KEEPS_THE_END.test(nameOf(filter))))
        return 'output';
      const isNegated = node.prefixes.some(({ type }) => type === 'Negation');
      return isNegated || (filters.length > 0 && !/-\w*o pipefail/.test(source)) ? 'status' : 'nothing';
    }
    case 'AndOr': {
      const stillFails = (at: number): boolean =>
        /^(?:false|exit(?: [1-9]\d*| \$\?)?)$/.test(argvOf(node.commands[at + 1]).join(' '));
      return node.operators.some((operator, at) => operator === '||' && !stillFails(at)) ? 'status' : 'nothing';
    }
    case 'Script':
    case 'CompoundList': {
      const goesOn = node.commands.slice(0, -1).some(({ command }) => !SETS_UP.test(nameOf(command)));
      return node.commands.some(({ background }) => background) || (goesOn && !/\bset -\w*e/.test(source))
        ? 'status'
        : 'nothing';
    }
    case 'If':
      return 'status';
    case 'For':
    case 'ArithmeticFor':
    case 'While':
      // A loop ends with the status of its last round.
      return /\bset -\w*e|\|\| *exit\b(?! +0)/.test(source) ? 'nothing' : 'status';
    case 'Command': {
      const argv = argvOf(node);
      const shell = argv.findIndex((word) => /(?:^|\/)(?:ba|z|da)?sh$/.test(word));
      const flag = argv.findIndex((word, at) => shell >= 0 && at > shell && /^-\w*c$/.test(word));
      return flag < 0 ? 'nothing' : concealment(argv[flag + 1] ?? '');
    }
  }
  return 'nothing';
}

const REPLAYS = /^(?:cat|tail|head|grep|printf)$/;

/** Whether no test can have run, whatever the output says: it is only text that was typed or kept, or Go's `ok` for a list. */
export function runsNoTests(source: string): boolean {
  let mayRun = false;
  const visit = (node: SyntaxNode): void => {
    if (node.type === 'Command') {
      const isListing =
        nameOf(node) === 'go' && /^\S+ test\b.* --?(?:list\b|count[= ]0\b)/.test(argvOf(node).join(' '));
      const isSetUp = SETS_UP.test(nameOf(node)) && !/^(?:source|\.)$/.test(nameOf(node));
      mayRun ||= !(isListing || isSetUp || REPLAYS.test(nameOf(node)));
    }
    forEachChild(node, visit);
  };
  visit(parse(source));
  return source.trim() !== '' && !mayRun;
}

export function concealment(source: string): Concealment {
  const found = new Set<Concealment>();
  const visit = (node: SyntaxNode): void => {
    found.add(concealedBy(node, source));
    if (node.type !== 'Command') forEachChild(node, visit);
  };
  visit(parse(source));
  return found.has('output') ? 'output' : found.has('status') ? 'status' : 'nothing';
}
