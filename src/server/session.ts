import { type Context, Hono } from 'hono';
import { deleteCookie, getSignedCookie, setSignedCookie } from 'hono/cookie';
import { isSame } from '../sources/providers/delivery.ts';
import type { Access } from './access.ts';
import { limitedTo } from './errors.ts';
import { signInHtml } from './sign-in-page.ts';

export const SIGN_IN_PATH = '/sign-in';
export const SIGN_OUT_PATH = '/sign-out';
const COOKIE = 'culprit_session';
const SESSION_SECONDS = 30 * 86_400;

/** The cookie holds only its end, signed with the token. So any replica can check it, and a new token ends all sessions. */
export async function hasSession(context: Context, token: string): Promise<boolean> {
  return Number(await getSignedCookie(context, token, COOKIE)) > Date.now();
}

/** The form, which then leads on to `next`: by default, the page that was asked for. */
export function signInPage(context: Context, next?: string): Response | Promise<Response> {
  const { pathname, search } = new URL(context.req.url);
  const action = `${SIGN_IN_PATH}?${new URLSearchParams({ next: next ?? pathname + search })}`;
  return context.html(signInHtml(action, next !== undefined), 401);
}

/** Anything but a plain path could lead to another site. */
const ownPath = (given = ''): string => (/^\/(?![/\\])[!-~]*$/.test(given) ? given : '/');

export function sessionRoutes({ token, publicUrl }: Access): Hono {
  return new Hono()
    .get(SIGN_IN_PATH, (context) => context.redirect(ownPath(context.req.query('next'))))
    .post(SIGN_IN_PATH, limitedTo(1), async (context) => {
      const next = ownPath(context.req.query('next'));
      if (!token) return context.redirect(next, 303);
      const given = new URLSearchParams(await context.req.text()).get('token') ?? '';
      if (!isSame(given.trim(), token)) return signInPage(context, next);
      await setSignedCookie(context, COOKIE, String(Date.now() + SESSION_SECONDS * 1000), token, {
        httpOnly: true,
        // With Strict, a link from a pull request would ask for the token again.
        sameSite: 'Lax',
        secure: (context.req.header('origin') ?? publicUrl?.origin)?.startsWith('https:') ?? false,
        maxAge: SESSION_SECONDS,
      });
      return context.redirect(next, 303);
    })
    .post(SIGN_OUT_PATH, (context) => {
      deleteCookie(context, COOKIE);
      return context.redirect('/', 303);
    });
}
