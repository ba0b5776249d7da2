export { readToSpool } from '../sources/read-ahead.ts';
export { examinePages } from '../triage/examine.ts';
