import { Inbox } from 'lucide-react';
import type { ReactNode } from 'react';
import { Command } from './fields.tsx';
import { Empty } from './states.tsx';

const WAYS = [
  {
    title: 'Follow a repository',
    how: 'Start the server with its name and GITHUB_TOKEN. It reads the last week, and then keeps up. GitLab works too.',
    command: 'culprit serve github:owner/repo',
  },
  {
    title: 'Send a job from any CI',
    how: 'Add this to the end of a job, passed or failed.',
    command: `culprit upload test.log --status $? --url ${location.origin}`,
  },
  {
    title: 'Read logs that you have',
    how: 'Files, folders, zips and JUnit reports. This works while the server runs.',
    command: 'culprit triage ci-logs/',
  },
  {
    title: 'Look around first',
    how: "Two weeks of a made-up project's CI, in a data folder of its own.",
    command: 'culprit example && culprit serve --data culprit-example/data --port 7358',
  },
];

export function Welcome({ title: heading = 'No jobs yet' }: { title?: string }): ReactNode {
  return (
    <Empty Icon={Inbox} title={heading}>
      <p>Give Culprit some CI jobs, and it sorts their failures into issues, each with its cause.</p>
      <ul className="ways">
        {WAYS.map(({ title, how, command }) => (
          <li key={title}>
            <h3>{title}</h3>
            <p>{how}</p>
            <Command text={command} />
          </li>
        ))}
      </ul>
    </Empty>
  );
}
