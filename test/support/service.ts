import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, vi } from 'vitest';
import { Project, start } from './cli.ts';

export const HOUR = 3_600_000;
export const ago = (hours) => Date.now() - hours * HOUR;
export const eventually = (check) => vi.waitFor(check, { timeout: 90_000, interval: 100 });

/** A project whose CI is at a fake provider. */
export async function projectAt(Server) {
  const [project, fake] = [new Project(), await Server.start()];
  onTestFinished(() => fake.close());
  Object.assign(project.env, fake.env, { CULPRIT_WEBHOOK_SECRET: fake.secret });
  return { project, fake, repo: fake.repo('acme/web') };
}

/** A running `culprit serve` or `culprit worker`. */
export async function running(project, args = ['serve'], env = {}) {
  const { child, done } = start([...args, '--port', 0, '--json'], {
    cwd: project.folder,
    env: { ...project.env, ...env },
  });
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await done;
  });
  const ready = await Promise.race([once(child.stdout, 'data'), done]);
  if (ready.stderr) throw new Error(ready.stderr);
  const url = JSON.parse(ready[0]).url.replace('0.0.0.0', '127.0.0.1');
  const token = env.CULPRIT_TOKEN ? { authorization: `Bearer ${env.CULPRIT_TOKEN}` } : {};

  /** Unlike `fetch`, it can send any Host. */
  async function send(path, { headers = token, body, method = body ? 'POST' : 'GET' } = {}) {
    const [response] = await once(request(url + path, { method, headers }).end(body), 'response');
    const written = await text(response);
    return { status: response.statusCode, text: written, json: /^[[{]/.test(written) && JSON.parse(written) };
  }
  const get = async (path) => (await send(path)).json;
  return {
    url,
    child,
    done,
    send,
    get,
    post: (path, json = {}) =>
      send(path, { headers: { ...token, 'content-type': 'application/json' }, body: JSON.stringify(json) }),
    deliver: (fake, subject, options) => {
      const { headers, body } = fake.webhook(subject, options);
      return send(`/webhooks/${fake.provider}`, { headers: Object.fromEntries(headers), body });
    },
    idle: () =>
      eventually(async () =>
        expect((await get('/api/queue')).queues.filter(({ waiting, running }) => waiting + running > 0)).toEqual([]),
      ),
  };
}
