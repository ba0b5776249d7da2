import { isHidden } from '../../shell/words.ts';
import type { Invocation, Rule } from '../invocation.ts';
import { does, network, remoteWrite, runsProject, type Table } from './table.ts';

const DESTROYS =
  /\b(?:drop\s+\w|truncate\s|delete\s+from\b|flush(?:all|db)\b)|^[ \t]*(?:del|unlink)\s|\.(?:drop\w*|delete\w+|remove)\(/im;
const CHANGES =
  /\b(?:insert\s+into|replace\s+into|update\s+\S+\s+set|alter\s+\w|create\s+\w|grant\s|revoke\s|merge\s+into|call\s|pg_terminate_backend)|\.(?:insert|update|replace)\w*\(/i;
const READS =
  /^\s*(?:select|with|show|describe|desc|explain|pragma|\\[dlx]|\.(?:tables|schema|dump|mode|headers)|db\.|(?:h?get\w*|keys|scan|info|ping|ttl|type|exists|dbsize|llen|lrange|smembers)\b)/i;

const withoutStrings = (query: string): string => query.replace(/'[^']*'/g, "''");

export function readSql(run: Invocation, query: string): void {
  if (DESTROYS.test(withoutStrings(query))) run.note('deletes', { why: 'deletes data from a database' });
}

function runQueries(run: Invocation, given: string[], isServer: boolean): void {
  const query = withoutStrings([...given, run.input?.text ?? ''].join('\n'));
  const changes = DESTROYS.test(query) || CHANGES.test(query);
  readSql(run, query);
  if (isServer) (changes ? remoteWrite : network)(run);
  if (
    /^[^\S\n\r\u2028\u2029]*(?:\\!|\.shell|\.system)/m.test(query) ||
    (!changes && (isHidden(query) || !READS.test(query)))
  )
    run.note('unknown');
}

const client =
  (flags: string): Rule =>
  (run) =>
    runQueries(run, run.parse(flags).values(flags), true);

function migrate(run: Invocation): void {
  const words = run.args.join(' ');
  if (/\b(?:reset|drop|clean|downgrade|down|rollback|undo)\b|data-loss/.test(words))
    run.does('deletes', 'remote-write');
  else if (
    /^(?:generate|format|validate|revision|history|heads|current|info|status|check|migrate status)\b/.test(words)
  )
    runsProject(run);
  else remoteWrite(run);
}

export const DATABASES: Table = {
  psql: client('-c --command'),
  'mysql mariadb': client('-e --execute'),
  'mongo mongosh': client('--eval'),
  'clickhouse-client': client('-q --query'),
  'redis-cli valkey-cli'(run) {
    const command = run.parseLeading('-h -p -a -n -u').operands.join(' ');
    runQueries(run, [command], true);
    if (command && !READS.test(command)) remoteWrite(run);
  },
  'sqlite3 duckdb': (run) => runQueries(run, run.parse().operands.slice(1), false),
  'pg_dump pg_dumpall pg_isready mysqldump mongodump': network,
  'createdb createuser pg_restore mongorestore mysqladmin': remoteWrite,
  'dropdb dropuser': does('deletes', 'remote-write'),
  'prisma alembic flyway liquibase knex sequelize drizzle-kit dbmate goose': migrate,
};
