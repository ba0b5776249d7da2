import type { MiddlewareHandler } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { urlIn } from '../app/config.ts';
import { Refusal } from '../app/errors.ts';
import { isSame } from '../sources/providers/delivery.ts';
import { wantsPage } from './pages.ts';
import { hasSession, SIGN_IN_PATH, SIGN_OUT_PATH, signInPage } from './session.ts';

const LOOPBACK = /^(?:localhost|127(?:\.\d{1,3}){3}|::1|\[::1\])$/i;
const PROXY_HEADERS = ['forwarded', 'x-forwarded-for', 'x-forwarded-host', 'x-real-ip'];
/** A webhook proves itself by its signature. */
const NEEDS_NO_TOKEN = /^\/(?:healthz|webhooks\/git(?:hub|lab))$/;

const READING = ['GET', 'HEAD'];

export interface AccessFlags {
  host: string;
  publicUrl?: string | undefined;
}

export interface Access {
  host: string;
  publicUrl: URL | undefined;
  token: string | undefined;
  webhookSecret: string | undefined;
}

export function loadAccess({ host, publicUrl: named }: AccessFlags, env = process.env): Access {
  const publicUrl = named ? urlIn({ '--public-url': named }, '--public-url') : urlIn(env, 'CULPRIT_PUBLIC_URL');
  const token = env.CULPRIT_TOKEN?.trim() || undefined;
  const exposure = LOOPBACK.test(host) ? publicUrl && 'With a public URL' : `On ${host || 'every address'}`;
  if (exposure && !token)
    throw new Refusal(`${exposure}, others can reach your logs. Set CULPRIT_TOKEN to a long random secret first.`);
  const webhookSecret = env.CULPRIT_WEBHOOK_SECRET || undefined;
  return { host, token, webhookSecret, publicUrl: publicUrl ? new URL(publicUrl) : undefined };
}

const urlOf = (text: string): URL | undefined => (URL.canParse(text) ? new URL(text) : undefined);

/** Behind a proxy the scheme is unknown, but a plain page is not the server's if its public URL has TLS. */
function isOwnOrigin(origin: string, called: URL | undefined, publicUrl: URL | undefined): boolean {
  if (origin === publicUrl?.origin) return true;
  const host = urlOf(origin)?.host;
  return host !== undefined && host === called?.host && !(host === publicUrl?.host && publicUrl.protocol === 'https:');
}

/** A web page can make a browser call loopback, under its own name too, so foreign hosts and origins are refused. */
export function guard({ host, publicUrl, token }: Access): MiddlewareHandler {
  const refuse = (message: string): HTTPException => new HTTPException(403, { message });
  return async (context, next) => {
    const { req } = context;
    const called = urlOf(`http://${req.header('host')}`);
    const isOwnName = called && (LOOPBACK.test(called.hostname) || called.hostname === publicUrl?.hostname);
    if (LOOPBACK.test(host) && !isOwnName)
      throw refuse('That Host is not allowed. Behind a proxy or tunnel, set CULPRIT_PUBLIC_URL.');
    const origin = req.header('origin');
    if (origin !== undefined && !isOwnOrigin(origin, called, publicUrl)) throw refuse('That Origin is not allowed.');
    if (NEEDS_NO_TOKEN.test(req.path)) return next();
    // A proxy may rewrite Host to loopback.
    if (!token && PROXY_HEADERS.some((name) => req.header(name)))
      throw refuse('Behind a proxy or tunnel, set CULPRIT_PUBLIC_URL and CULPRIT_TOKEN.');
    const offered = /^Bearer +(.*)/i.exec(req.header('authorization') ?? '')?.[1] ?? '';
    if (!token || isSame(offered, token) || req.path === SIGN_IN_PATH) return next();
    // Signing out works too once the session has ended, as in a second tab.
    if (req.path === SIGN_OUT_PATH || (await hasSession(context, token))) {
      // A browser sends its cookie unasked, so whatever changes something must say where it comes from.
      if (origin === undefined && !READING.includes(req.method)) throw refuse('That request names no Origin.');
      return next();
    }
    context.header('WWW-Authenticate', 'Bearer');
    if (wantsPage(context)) return signInPage(context);
    throw new HTTPException(401, { message: 'Send the token as "Authorization: Bearer <token>".' });
  };
}
