// A recording holds what each step of one job printed, after a line with its exit status and command.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';

const folderOf = (incident) => new URL(`recordings/${incident.name}/`, import.meta.url);

export function saveRecording(incident, state, steps) {
  mkdirSync(folderOf(incident), { recursive: true });
  const text = steps.map(({ command, status, output }) => `#### exit ${status}: ${command}\n${output}`).join('');
  writeFileSync(new URL(`${state}.txt`, folderOf(incident)), text);
}

export function readRecording(incident, state) {
  const parts = readFileSync(new URL(`${state}.txt`, folderOf(incident)), 'utf8').split(/^#### /m);
  return parts.slice(1).map((part) => {
    const [, status, command, output] = /^exit (\d+): (.*?)\r?\n(.*)$/s.exec(part);
    return { command, status: Number(status), output };
  });
}
