import { basename } from 'node:path';
import { isHidden } from '../../shell/words.ts';
import type { Invocation } from '../invocation.ts';
import { harmless, network, remoteWrite, subcommands, type Table } from './table.ts';

const CURL_BODY =
  '-d --data --data-raw --data-binary --data-urlencode --data-ascii --json -F --form --form-string -T --upload-file';
const SSH_FLAGS = '-p -i -l -o -F -J -L -R -D -b -c -e -m -O -S -W -w -E';
const LOOPBACK = /^(?:https?:\/\/)?(?:localhost|127\.0\.0\.1|\[::1\])(?::\d+)?(?:\/|$)/;
const DOWNLOAD = { isDownload: true };

const isRemote = (path: string): boolean => /^[^/]*:/.test(path);
const changes = (method: string): boolean => !/^(?:GET|HEAD|OPTIONS)$/i.test(method);

function request(run: Invocation, sends: boolean, files: string[]): void {
  const addresses = run.args.filter(
    (arg) => /^\w+:\/\/|^[\w.-]+(?::\d+|\.[a-z]{2,})(?:\/|$)/.test(arg) || isHidden(arg[0] ?? ''),
  );
  // A local port is mostly the project's own server, but may lead anywhere.
  const isLocal = addresses.length > 0 && addresses.every((address) => LOOPBACK.test(address));
  run.does(sends && !isLocal ? 'remote-write' : 'network');
  if (sends && isLocal) run.note('unknown', { why: 'sends data to a local server' });
  if (sends && run.args.some((arg) => /(?:^|[@/=])\.env(?:\.\w+)?$/.test(arg))) run.does('secrets');
  run.writes(
    files.filter((file) => file !== '-'),
    DOWNLOAD,
  );
  run.output = DOWNLOAD;
}

function curl(run: Invocation): void {
  const given = run.parse(`${CURL_BODY} -X --request -o --output -H --header -u -A -b -c -e -w -m -x -D -K`);
  const sends = changes(given.value('-X --request') ?? 'GET') || (given.has(CURL_BODY) && !given.has('-G --get'));
  const named = given.has('-O --remote-name') ? given.operands.map((url) => basename(url)) : [];
  if (given.has('-K --config')) run.note('unknown');
  request(run, sends, [...given.values('-o --output'), ...named]);
}

function wget(run: Invocation): void {
  const given = run.parse('-O --output-document -P --directory-prefix --method --header -o -U');
  const sends =
    changes(given.value('--method') ?? 'GET') || given.has('--post-data --post-file --body-data --body-file');
  const named = given.operands.map((url) => `${given.value('-P --directory-prefix') ?? '.'}/${basename(url)}`);
  request(run, sends, given.has('-O --output-document') ? given.values('-O --output-document') : named);
}

/** Whatever isn't known to only read counts as a change to the other machine. */
export function runsElsewhere(run: Invocation, script: string): void {
  const kinds = run.effectsElsewhere(script);
  run.does(kinds.length > 0 ? 'remote-write' : 'network');
  if (kinds.includes('deletes')) run.does('deletes');
}

function ssh(run: Invocation): void {
  for (const option of run.parseLeading(SSH_FLAGS).values('-o'))
    run.evaluates(/^(?:Proxy|Local)Command[= ](.*)/is.exec(option)?.[1] ?? '');
  run.args = run.parseLeading(SSH_FLAGS).operands.slice(1);
  const script = run.parseLeading(SSH_FLAGS).operands.join(' ') || (run.input && (run.input.text ?? '$input'));
  // A session that is opened may do anything.
  if (script === undefined) run.note('unknown');
  runsElsewhere(run, script ?? '');
  run.output = DOWNLOAD;
}

function copy(run: Invocation): void {
  const isRsync = run.name === 'rsync';
  const given = run.parse(
    isRsync ? '-e --rsh --exclude --include -f --filter --exclude-from --files-from' : '-P -i -o -F -J -l -c',
  );
  const target = given.operands.at(-1) ?? '';
  if (given.operands.some(isRemote)) network(run);
  if (isRsync && (given.has('-n --dry-run --list-only') || given.operands.length < 2)) return;
  if (isRemote(target)) remoteWrite(run);
  else run.writes([target]);
  if (run.args.some((arg) => /^--(?:del|remove-s)/.test(arg))) run.does('deletes');
}

export const REMOTE: Table = {
  curl,
  wget,
  'http https xh': (run) =>
    request(
      run,
      run.args.some((arg) => /^(?:POST|PUT|PATCH|DELETE)$|^\w+:?=(?!=)/i.test(arg)) || run.input !== undefined,
      [],
    ),
  'ssh mosh autossh': ssh,
  sshpass: (run) => run.starts(run.parseLeading('-p -f -d').operands),
  'scp rsync': copy,
  'nc ncat netcat telnet': (run) => (run.input || run.parse().has('-e -c') ? remoteWrite : network)(run),
  'sftp ftp lftp socat ssh-copy-id mail mailx sendmail mutt': remoteWrite,
  'ping dig nslookup host whois traceroute tracepath mtr nmap ssh-keyscan lynx w3m aria2c': network,
  openssl: subcommands({ s_client: network }, { other: harmless }),
};
