import { CommanderError } from 'commander';
import { visibleText } from '../logs/read/terminal.ts';
import { UsageError } from './flags.ts';
import { tell } from './output.ts';
import { buildProgram } from './program.ts';

export async function main(words: string[]): Promise<void> {
  // A reader such as `head` has seen enough.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') tell(`culprit: ${error.message}`);
    process.exit(error.code === 'EPIPE' ? process.exitCode : 1);
  });
  // Messages that nobody reads are no reason to stop the work.
  process.stderr.on('error', () => {});

  try {
    const isBare = words.every((word, at) => /^--(?:json|data(?:=.*)?)$/.test(word) || words[at - 1] === '--data');
    await buildProgram().parseAsync(isBare ? ['triage', ...words] : words, { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
    else {
      const { message, stack } = error as Error;
      tell(
        `culprit: ${String(process.env.CULPRIT_DEBUG ? stack : (message ?? error))
          .split('\n')
          .map(visibleText)
          .join('\n')}`,
      );
      process.exitCode = error instanceof UsageError ? 2 : 1;
    }
  }
}
