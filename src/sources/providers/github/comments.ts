import { Mutex } from 'async-mutex';
import { z } from 'zod';
import { Lookups } from '../cache.ts';
import { commentFields, putComment } from '../comment.ts';
import { pathId, text } from '../fields.ts';
import { ignoring, type Provider } from '../provider.ts';
import type { Repository } from './repository.ts';
import { permission } from './shapes.ts';

const userShape = z.object({ login: z.string() });
const commentList = z.array(commentFields.extend({ user: z.object({ login: text }).catch({ login: '' }) }));

/** An app's token, which Actions' own is too, is refused `/user`, but GraphQL tells its name. */
async function ownLogin({ api }: Repository): Promise<string> {
  const call = { to: 'tell whose token this is', needs: permission('Metadata: read'), once: true };
  const user = await api.get('/user', userShape, call).catch(ignoring('setup', 'gone'));
  if (user) return user.login;
  const { data } = await api.get(
    api.server.base.endsWith('/api/v3') ? '/../graphql' : '/graphql',
    z.object({ data: z.object({ viewer: userShape }) }),
    { ...call, method: 'POST', body: { query: '{ viewer { login } }' } },
  );
  // No person's login can have the suffix.
  return data.viewer.login.replace(/(?:\[bot\])?$/, '[bot]');
}

export function commenter(at: Repository): Provider['comment'] {
  const { api, path, repo } = at;
  const login = new Lookups<string>(1);
  // Two updates at once would each find no comment, and add one.
  const oneAtATime = new Mutex();
  return (request, comment) =>
    oneAtATime.runExclusive(() => {
      const call = { to: `comment on pull request ${request} of ${repo}`, needs: permission('Pull requests: write') };
      const thread = `${path}/issues/${pathId(request)}/comments`;
      return putComment(
        {
          pages: api.pages(thread, commentList, call),
          isOurs: async ({ user }) => user.login === (await login.load('', () => ownLogin(at))),
          add: (body) => api.write(thread, { ...call, method: 'POST', body: { body } }),
          edit: (id, body) => api.write(`${path}/issues/comments/${id}`, { ...call, method: 'PATCH', body: { body } }),
        },
        comment,
      );
    });
}
