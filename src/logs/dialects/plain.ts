import { anyOf } from '../patterns.ts';
import type { Dialect } from './dialect.ts';

const SUCCESS = anyOf([
  /^(?:\[INFO\] )?BUILD SUCCESS/,
  /^test result: ok\./,
  /^=* ?\d+ passed(?:, \d+ (?:skipped|warnings?|deselected|xfailed))* in /,
  /^ *Tests:? +(?:\d+ (?:skipped|todo), )*\d+ passed/,
  /^(?:#|ℹ) fail 0$/,
  /^ *\d+ passing \(/,
  /^(?:OK|PASS)(?: \(.{0,80}\))?$|^ok {1,4}\t/,
]);
const TROUBLE = /error|fail|fatal|panic|exception|killed|abort|denied|not found|fault|ERR!|exit (?:code|status) [1-9]/i;
const NO_TROUBLE = /\b0 (?:errors?|fail\w*)|(?:errors|failures):? 0|fail 0/gi;
/** A tool's closing summary may be followed by a few lines of timings. */
const SUMMARY_LINES = 8;

/** Output with no CI system around it. It has passed only if it ends on a tool's success and nothing hints otherwise. */
export const plain: Dialect = {
  signature: /^/,
  open(summary) {
    let sinceSuccess = Number.POSITIVE_INFINITY;
    let troubled = false;
    return {
      read({ text }) {
        if (troubled || !text) return;
        sinceSuccess = SUCCESS.test(text) ? 0 : sinceSuccess + 1;
        troubled = TROUBLE.test(text) && TROUBLE.test(text.replace(NO_TROUBLE, ''));
      },
      end() {
        if (!troubled && sinceSuccess <= SUMMARY_LINES) summary.status = 'passed';
      },
    };
  },
};
