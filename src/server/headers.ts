import { createHash } from 'node:crypto';
import type { MiddlewareHandler } from 'hono';
import { secureHeaders } from 'hono/secure-headers';
import { SIGN_IN_STYLE } from './sign-in-page.ts';

const [NONE, SELF] = [["'none'"], ["'self'"]];

/** Only the package's own script runs, and no text can become markup, whatever a log holds. */
export const HEADERS: MiddlewareHandler = secureHeaders({
  strictTransportSecurity: false,
  // With no referrer at all, a browser would post a form with the Origin `null`.
  referrerPolicy: 'same-origin',
  contentSecurityPolicy: {
    defaultSrc: NONE,
    scriptSrc: SELF,
    styleSrc: [...SELF, `'sha256-${createHash('sha256').update(SIGN_IN_STYLE).digest('base64')}'`],
    imgSrc: [...SELF, 'data:'],
    fontSrc: SELF,
    connectSrc: SELF,
    formAction: SELF,
    baseUri: NONE,
    frameAncestors: NONE,
    requireTrustedTypesFor: ["'script'"],
  },
});
