#!/usr/bin/env node
import { CommanderError } from 'commander';
import { visibleText } from '../logs/read/terminal.ts';
import { tell } from './output.ts';
import { buildProgram } from './program.ts';

// A reader such as `head` has seen enough.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') tell(`culprit: ${error.message}`);
  process.exit(error.code === 'EPIPE' ? undefined : 1);
});

try {
  await buildProgram().parseAsync();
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
    process.exitCode = 1;
  }
}
