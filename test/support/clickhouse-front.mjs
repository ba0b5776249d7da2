// ClickHouse's HTTP interface over chDB, for where no server can be installed. It prints its URL.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { Session } from 'chdb';

/** A real server's defaults. */
const [MAX_URL_BYTES, MAX_FIELD_BYTES] = [2 ** 20, 128 * 2 ** 10];
const NO_SETTINGS = /^(?:query|query_id|default_format|database|wait_end_of_query|param_.*)$/;

const [folder] = process.argv.slice(2);
const config = join(folder, 'config.xml');
await writeFile(config, `<clickhouse><backups><allowed_path>${folder}/backups</allowed_path></backups></clickhouse>`);
const keeper = new Session(join(folder, 'chdb'), { connectionArgs: [`--config-file=${config}`] });
const running = new Set();
const quoted = (text) => `'${text.replace(/[\\']/g, '\\$&')}'`;

async function requestOf(request) {
  const fields = new Map(new URL(request.url, 'http://front').searchParams);
  const body = await buffer(request);
  const type = request.headers['content-type'] ?? '';
  const isForm = type.startsWith('multipart/');
  if (isForm)
    for (const field of await new Response(body, { headers: { 'content-type': type } }).formData())
      fields.set(...field);
  if ([...fields.values()].some((value) => Buffer.byteLength(value) > MAX_FIELD_BYTES))
    throw new Error('Poco::Exception. Code: 1000, HTML Form Exception: Field value too long');
  return { fields, sql: fields.get('query') ?? body.toString(), data: fields.has('query') && !isForm && body };
}

async function execute({ fields, sql, data }) {
  const [session, path] = [new Session(join(folder, 'chdb')), join(folder, randomUUID())];
  try {
    let [, statement, format = fields.get('default_format') ?? 'TabSeparated'] = /^(.*?)(?:\sFORMAT (\w+))?\s*$/s.exec(
      sql,
    );
    if (data) {
      await writeFile(path, data);
      const file = `file(${quoted(path)}, ${format}`;
      statement = statement.includes('input(')
        ? statement.replace('input(', `${file}, `)
        : `${statement} FROM INFILE ${quoted(path)} FORMAT ${format}`;
    }
    const assigned = (accept) =>
      [...fields].filter(([name]) => accept(name)).map(([name, value]) => `${name} = ${quoted(value)}`);
    const set = [assigned((name) => name.startsWith('param_')), assigned((name) => !NO_SETTINGS.test(name))];
    session.query(`USE ${fields.get('database') ?? 'default'}; SET max_query_size = 100000000`);
    for (const list of set) if (list.length > 0) session.query(`SET ${list.join(', ')}`);
    return (await session.queryAsync(statement, { format })).bytes();
  } finally {
    session.close();
    await rm(path, { force: true });
  }
}

const server = createServer({ maxHeaderSize: MAX_URL_BYTES, keepAliveTimeout: 10_000 }, async (request, response) => {
  try {
    const asked = await requestOf(request);
    // chDB's sessions don't know each other's query ids, so this waits for what a server would kill.
    const work = asked.sql.startsWith('KILL') ? Promise.allSettled(running).then(() => execute(asked)) : execute(asked);
    running.add(work);
    response.end(await work.finally(() => running.delete(work)));
  } catch ({ message }) {
    response.writeHead(500).end(`${message.slice(Math.max(0, message.indexOf('Code: ')))} (version ${version})`);
  }
});
const version = keeper.query('SELECT version()', 'TSVRaw').trim();
await once(server.listen(0, '127.0.0.1'), 'listening');
console.log(`http://127.0.0.1:${server.address().port}`);
// It ends with whoever started it.
process.stdin.on('end', () => process.kill(process.pid, 'SIGKILL')).resume();
