import type { Dialect } from './dialect.ts';

/** Mozilla's harness puts this on every line, failures included. */
const HARNESS_PREFIX = /^\d\d:\d\d:\d\d {1,8}(?:INFO - {1,2})?/;
const RESULT = /^(?:(Successful|Unsuccessful) task run with exit code|\s*Result: (SUCCEEDED|FAILED)$)/;

export const taskcluster: Dialect = {
  signature: /^\[taskcluster[ :]/,
  open: (summary) => ({
    unmark: (body) => body.replace(HARNESS_PREFIX, ''),
    read(line) {
      const result = RESULT.exec(line.text);
      if (result) {
        summary.status = /^succe/i.test(result[1] ?? result[2] ?? '') ? 'passed' : 'failed';
        line.kind = summary.status === 'passed' ? 'runner' : 'exit';
      } else if (line.text.startsWith('[taskcluster:error]')) {
        summary.status = 'failed';
        line.kind = 'error';
      }
    },
    end() {
      summary.cutShort = !summary.status;
    },
  }),
};
