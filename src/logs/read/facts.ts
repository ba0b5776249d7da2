import { anyOf } from '../patterns.ts';

const MAX_FACTS = 300;
const MAX_FACT_LINE_CHARS = 4000;

/** A line that says what a job ran on. `name` may refer to the pattern's groups; the last group is the value. */
interface FactRule {
  name: string;
  pattern: RegExp;
  value?: string;
}

const RULES: FactRule[] = [
  { name: 'runner', pattern: /^Runner name: '(.+)'$/ },
  { name: 'runner version', pattern: /^(?:Current runner version: '|Running with gitlab-runner )([\d.]+)/ },
  { name: 'image', pattern: /^(?:Image:|Using Docker executor with image|Using Kubernetes executor with image) (\S+)/ },
  { name: 'image version', pattern: /^Using docker image sha256:([0-9a-f]{12})/ },
  { name: 'action $1', pattern: /^Download action repository '([^@']+)@[^']*' \(SHA:([0-9a-f]{7})/ },
  { name: 'cache', pattern: /^(?:Cache restored from key|Successfully extracted cache)/, value: 'hit' },
  { name: 'cache', pattern: /^(?:Cache not found for|\w+ cache is not found|Failed to extract cache)/, value: 'miss' },
  { name: '$1', pattern: /^(node|npm|yarn|pnpm|Python|rustc|cargo|ruby|PHP|Gradle|Apache Maven):? v?(\d+\.[\w.-]+)/ },
  { name: '$1', pattern: /^([A-Za-z][\w.+-]{0,30}) version:? "?(?:go|v)?(\d+\.[\w.+-]+)/ },
  { name: '$1', pattern: /^Successfully set up (\w+) \((\d[\w.]+)\)/ },
  { name: '$1', pattern: /^(?: {1,3}(?:Compiling|Downloaded)|go: downloading) ([\w./-]+) v(\d[\w.+-]+)$/ },
  { name: '$1', pattern: /^ ?\+ (@?[\w./-]+)(?:@|==| )(\d+\.[\w.+-]+)$/ },
  { name: '$1', pattern: /^Installing ([\w-]+) (\d+\.[\w.]+)$/ },
];
const PIP_INSTALLED = /^Successfully installed /;
const ANY_FACT = anyOf([...RULES.map((rule) => rule.pattern), PIP_INSTALLED]);

/** Collects what a job ran on, so that failing and passing jobs can be compared without reading their logs again. */
export class FactCollector {
  readonly #facts: Record<string, string>;
  #count = 0;

  constructor(facts: Record<string, string>) {
    this.#facts = facts;
  }

  read(text: string): void {
    if (text.length > MAX_FACT_LINE_CHARS || !ANY_FACT.test(text)) return;
    if (PIP_INSTALLED.test(text)) {
      for (const [, name = '', version = ''] of text.matchAll(/ ([\w.-]+?)-(\d[\w.+]*)(?= |$)/g))
        this.#note(name, version);
      return;
    }
    for (const { name, pattern, value } of RULES) {
      const match = pattern.exec(text);
      if (!match) continue;
      this.#note(
        name.replace('$1', () => match[1] ?? ''),
        value ?? match.at(-1) ?? '',
      );
      return;
    }
  }

  #note(name: string, value: string): void {
    // One miss among several caches is what matters, since it makes the job do work that it otherwise skips.
    const overrides = name === 'cache' && value === 'miss';
    if ((Object.hasOwn(this.#facts, name) && !overrides) || this.#count >= MAX_FACTS) return;
    this.#facts[name] = value;
    this.#count++;
  }
}
