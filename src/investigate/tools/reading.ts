import { CODE_TOOLS } from './code.ts';
import { LOG_TOOLS } from './logs.ts';
import type { Tool } from './scope.ts';
import { readersSql } from './sql.ts';

/** For readers, and for a user's own agent. None of them writes. */
export const READING_TOOLS: Record<string, Tool> = { sql: readersSql, ...LOG_TOOLS, ...CODE_TOOLS };
