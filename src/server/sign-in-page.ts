import { html, raw } from 'hono/html';

/** The page brings its own style, since no file is served before the sign-in. */
export const SIGN_IN_STYLE = `
:root { color-scheme: light dark; font: 14px/1.5 system-ui, sans-serif; }
body { margin: 0; min-height: 100vh; display: grid; place-items: center;
  background: light-dark(#f7f7f8, #0c0d10); color: light-dark(#1a1b20, #e9eaee); }
main { box-sizing: border-box; width: min(380px, 100vw - 32px); padding: 32px; border-radius: 12px;
  background: light-dark(#fff, #15161b); border: 1px solid light-dark(#e6e6ea, #26282f); }
h1 { margin: 16px 0 4px; font-size: 20px; letter-spacing: -0.02em; }
p { margin: 0 0 20px; color: light-dark(#5f6270, #9b9fad); }
p[role] { margin: 0; color: light-dark(#c22a33, #ff8589); }
form { display: grid; gap: 8px; }
label { font-weight: 600; }
input, button { font: inherit; padding: 9px 12px; border-radius: 7px; border: 1px solid light-dark(#c9cad2, #3a3d47); }
input { background: none; font-size: 16px; }
button { margin-top: 8px; border: 0; background: #5653d9; color: #fff; font-weight: 600; cursor: pointer; }
:focus-visible { outline: 2px solid light-dark(#5653d9, #a3a1ff); outline-offset: 1px; }
`;

export const signInHtml = (action: string, wasWrong: boolean): ReturnType<typeof html> => html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>Sign in · Culprit</title>
<style>${raw(SIGN_IN_STYLE)}</style>
<main>
  <svg width="36" height="36" viewBox="0 0 24 24" aria-hidden="true">
    <rect width="24" height="24" rx="6.5" fill="#e5484d"/>
    <path d="M16.2 7.8a6 6 0 1 0 0 8.4" fill="none" stroke="#fff" stroke-width="2.4" stroke-linecap="round"/>
    <circle cx="12" cy="12" r="2" fill="#fff"/>
  </svg>
  <h1>Sign in to Culprit</h1>
  <p>Enter the server's <code>CULPRIT_TOKEN</code>.</p>
  <form method="post" action="${action}">
    <label for="token">Token</label>
    <input id="token" name="token" type="password" autocomplete="current-password" required autofocus>
    ${wasWrong && html`<p role="alert">That is not the token.</p>`}
    <button>Sign in</button>
  </form>
</main>
</html>`;
