// Lays out an incident: its commits, which of them CI ran on, and the right answers.
import { append, applied, change } from './edits.mjs';
import { seeded } from './random.mjs';
import { CHORES } from './workflow.mjs';

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const USUAL_DAY = '2026-03-10';
const USUAL_WORLD = { date: USUAL_DAY, latest: 'ubuntu-22.04', host: 200 };
const RACE_RATE = 0.4;
const LEAST_INNOCENTS = 8;
const MOST_INNOCENTS = 20;

class Timeline {
  commits = [];
  runs = [];
  /** What has to be recorded, by name: the tree, the world outside it, and whether the job passes there. */
  states = {};
  branch = 'main';
  time = 0;

  constructor(tree, random) {
    this.random = random;
    this.head = { subject: 'Start', tree, branch: 'main', time: 0 };
    this.commits.push(this.head);
  }

  commit(made) {
    this.time += this.random.integer(10, 50) * MINUTE;
    const { head: parent, branch, time } = this;
    this.head = { subject: made.subject, tree: applied(parent.tree, made), made, parent, branch, time };
    this.commits.push(this.head);
  }

  /** A commit that leaves what the tools print alone, so that a recording can be played again. */
  note() {
    this.time += this.random.integer(1, 5) * HOUR;
    this.commit(change('Update the notes', append('docs/notes.md', `- Note ${this.commits.length}`)));
  }

  run(state, passes, world = USUAL_WORLD) {
    this.time += this.random.integer(2, 9) * MINUTE;
    this.states[state] ??= { tree: this.head.tree, world, passes };
    const run = { id: String(7001 + this.runs.length), commit: this.head, time: this.time, state, passes, world };
    this.runs.push(run);
    return run;
  }

  repeat(low, high, step) {
    for (let left = this.random.integer(low, high); left > 0; left--) {
      this.note();
      step();
    }
  }
}

/** By docs/triage.md. An issue that the default branch goes on showing on later commits is `main`. */
function blameOf({ kind, once }) {
  if (kind === 'outage') return 'infra';
  if (kind === 'race') return 'flaky';
  return once || kind === 'one branch' ? 'change' : 'main';
}

export function planOf(incident) {
  const { name, kind, project, faults = [], decoys = [], setup = [], staggered } = incident;
  const random = seeded(name);
  const start = applied({ 'README.md': `# ${project.name}\n`, ...project.tree }, change('', ...setup));
  const line = new Timeline(start, random);
  const world = { ...USUAL_WORLD, ...incident.outside };
  const pool = random.shuffled([...project.innocents, ...CHORES]);
  const innocents = [];
  const land = (guilty, most) => {
    const drawn = [...decoys, ...pool.splice(0, random.integer(LEAST_INNOCENTS, most - decoys.length))];
    innocents.push(...drawn);
    for (const made of random.shuffled([...drawn, ...guilty])) line.commit(made);
  };
  const race = (passing) => {
    if (random.chance(RACE_RATE)) line.run('bad', false);
    line.run(passing, true);
  };
  const isOldRace = kind === 'race' && faults.length === 0;

  line.run('before', true);
  line.repeat(15, 30, () => (isOldRace ? race('before') : line.run('before', true)));
  const base = line.head;
  if (kind === 'one branch') line.branch = 'next';
  land(staggered ? faults.slice(0, 1) : faults, staggered ? 10 : MOST_INNOCENTS);
  if (incident.nightly) line.run('innocent', true);
  const firstBad = line.run('bad', false, world);
  const jobs = [firstBad, firstBad];

  if (kind === 'race') {
    line.run('lucky', true);
    line.repeat(15, 25, () => race('lucky'));
  } else if (kind === 'outage') {
    line.run('bad', false, world);
    line.commit(change('Fix a typo', append('README.md', 'See the notes.')));
    line.run('bad', false, world);
    line.repeat(2, 5, () => line.run('innocent', true));
  } else if (!incident.once) line.repeat(1, 5, () => line.run('bad', false, world));
  if (staggered) {
    land(faults.slice(1), 10);
    jobs[1] = line.run('both', false);
    line.repeat(1, 4, () => line.run('both', false));
  }
  if (kind === 'one branch') {
    Object.assign(line, { head: base, branch: 'main', time: firstBad.time });
    line.repeat(3, 6, () => line.run('before', true));
  }
  // Recording this proves that the other commits are innocent: with all of them and no fault, the job passes.
  line.states.innocent = { tree: applied(start, ...innocents), world: USUAL_WORLD, passes: true };

  // The first failure is the first run of its day, as a date-dependent test needs.
  const shift = Date.parse(world.date) + MINUTE - firstBad.time;
  for (const event of [...line.commits, ...line.runs]) event.time += shift;
  const truths = (faults.length > 0 ? faults : [null]).map((fault, index) => ({
    job: jobs[index].id,
    commit: line.commits.find(({ made }) => made === fault) ?? null,
    blame: blameOf(incident),
  }));
  return { commits: line.commits, runs: line.runs, states: line.states, truths };
}
