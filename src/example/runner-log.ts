import type { Random } from './random.ts';

/** A log in the form that the GitHub Actions runner writes, with a clock that moves as lines are added. */
export class RunnerLog {
  readonly #lines: string[] = [];
  readonly #random: Random;
  #time: number;

  constructor(start: number, random: Random) {
    this.#time = start;
    this.#random = random;
  }

  print(...lines: string[]): void {
    // The runner prints seven digits of a second, and Date has three.
    const stamp = `${this.#tick(1, 40).slice(0, -1)}${this.#random.integer(1000, 9999)}Z`;
    for (const line of lines) this.#lines.push(`${stamp} ${line}\n`);
  }

  action(name: string, inputs: Readonly<Record<string, string>>): void {
    const echoed = Object.entries(inputs).map(([key, value]) => `  ${key}: ${value}`);
    this.print(`##[group]Run ${name}`, 'with:', ...echoed, '##[endgroup]');
    this.#tick(300, 2000);
  }

  /** A script step that prints a recording, with fresh values for what differs between real runs. */
  script(command: string, recording: string): void {
    this.print(`##[group]Run ${command}`, `\u001b[36;1m${command}\u001b[0m`, 'shell: /usr/bin/bash -e {0}');
    this.print('##[endgroup]');
    const started = this.#tick(50, 200).replace(/[:.]/g, '_');
    this.#tick(1000, 6000);
    const slowdown = 1 + this.#random.fraction();
    const output = recording
      .replace(/[\dT_-]{1,40}Z(?=-debug-0\.log)/, started)
      .replace(/(?<!\d)\d+\.\d+(?=ms\))|(?<=duration_ms )[\d.]+/g, (ms) => (Number(ms) * slowdown).toFixed(6))
      .replace(/(?<=added 1 package in )\w+/, () => `${this.#random.integer(1, 6)}s`);
    for (const line of output.trimEnd().split('\n')) this.print(line);
  }

  text(): string {
    return `\uFEFF${this.#lines.join('')}`;
  }

  #tick(least: number, most: number): string {
    this.#time += this.#random.integer(least, most);
    return new Date(this.#time).toISOString();
  }
}
