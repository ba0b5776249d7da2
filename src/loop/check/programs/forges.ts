import type { Invocation } from '../invocation.ts';
import { does, harmless, ifFlag, network, remoteWrite, subcommands, system, type Table } from './table.ts';

const FIELDS = '-f -F --field --raw-field --input';

function api(run: Invocation): void {
  const given = run.parse(`${FIELDS} -X --method -H --header -q --jq -t --template`);
  const method = given.value('-X --method')?.toUpperCase();
  const query = given.values(FIELDS).find((field) => field.startsWith('query='));
  const isQuery =
    given.operands[0] === 'graphql' &&
    /^query=\s*(?:query\b|\{)/.test(query ?? '') &&
    !/\bmutation\b/.test(query ?? '');
  const reads = isQuery || (method ? /^(?:GET|HEAD)$/.test(method) : !given.has(FIELDS));
  run.does(reads ? 'network' : 'remote-write');
  if (method === 'DELETE') run.does('deletes');
  run.output = { isDownload: true };
}

const action = subcommands(
  {
    'view list ls diff status checks watch download clone checkout get trace verify check': network,
    'delete delete-asset': (run) => run.does('remote-write', 'deletes'),
  },
  { valued: '-R --repo', other: remoteWrite },
);

const forge = subcommands(
  {
    api,
    'search status browse': network,
    'help version completion': harmless,
    auth: subcommands(
      { status: ifFlag('-t --show-token', does('network', 'secrets'), network), token: (run) => run.does('secrets') },
      { other: system },
    ),
    'config alias extension': subcommands({ 'get list': harmless }, { other: system }),
    'pr mr issue repo run workflow release gist label secret variable cache project ruleset ci pipeline codespace ssh-key gpg-key':
      action,
  },
  { valued: '-R --repo' },
);

export const FORGES: Table = {
  'gh glab': (run) => (run.args.at(-1) === '--help' && run.args.length <= 3 ? undefined : forge(run)),
};
