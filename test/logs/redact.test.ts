import { generateKeyPairSync } from 'node:crypto';
import { lintSource } from '@secretlint/core';
import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { safeText } from '../../src/logs/read/redact.ts';

const filler = (length) => 'Qm7xT2kd9Lp4Zr8vB3nW6yH1'.repeat(8).slice(0, length);
const base64 = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');

// Assembled here, so that no scanner takes this file for a leak.
const TOKENS = [
  `ghp_${filler(36)}`,
  `github_pat_${filler(82)}`,
  `glpat-${filler(20)}`,
  `npm_${filler(36)}`,
  `xoxb-1234567890-1234567890-${filler(24)}`,
  `sk-ant-api03-${filler(93)}AA`,
  `AKIA${filler(16).toUpperCase()}`,
  `AIza${filler(35)}`,
  `${base64({ alg: 'HS256' })}.${base64({ sub: 'deploy' })}.${filler(43)}`,
];

describe('redaction', () => {
  it('removes a token wherever it stands', () => {
    const around = fc.string({
      unit: fc.constantFrom(' ', '"', '=', ':', '(', '/', ',', '\x1b[0m', 'é '),
      maxLength: 6,
    });
    fc.assert(
      fc.property(around, fc.constantFrom(...TOKENS), around, (before, token, after) => {
        expect(safeText(before + token + after)).not.toContain(token.slice(-14));
      }),
    );
  });

  it('removes a token that colour codes break up', () => {
    expect(safeText(`ghp_${filler(10)}\x1b[1m${filler(26)}`)).toBe('[REDACTED]');
  });

  it.each([
    ['postgres://app:s3cr@t@db.example.com/shop', 'postgres://app:[REDACTED]@db.example.com/shop'],
    ['> Authorization: Basic dXNlcjpwYXNz', '> Authorization: Basic [REDACTED]'],
    ['{"authorization":"Bearer abcdefgh"}', '{"authorization":"Bearer [REDACTED]"}'],
    ['DB_PASSWORD=hunter2 npm test', 'DB_PASSWORD=[REDACTED] npm test'],
    [`aws_secret_access_key = ${filler(40)}`, 'aws_secret_access_key = [REDACTED]'],
    ['"client_secret": "two words"', '"client_secret": "[REDACTED]"'],
    ['curl -u bot:hunter2 https://example.com', 'curl -u bot:[REDACTED] https://example.com'],
    ['DB_PASSWORD_PROD=hunter API_TOKEN_STAGING: abcdef', 'DB_PASSWORD_PROD=[REDACTED] API_TOKEN_STAGING: [REDACTED]'],
    [`STRIPE_KEY=${filler(20)} APP_KEY=base64:${filler(20)}`, 'STRIPE_KEY=[REDACTED] APP_KEY=[REDACTED]'],
    ['DB_PASSWORD=ab1cd;ef2&gh3,ij4', 'DB_PASSWORD=[REDACTED]'],
    ['Server=db;Password=ab1;cd2;User Id=app', 'Server=db;Password=[REDACTED];User Id=app'],
    ['TOKEN_URL=https://example.com/?secret=abcdef', 'TOKEN_URL=https://example.com/?secret=[REDACTED]'],
    [`aws configure set aws_secret_access_key ${filler(40)}`, 'aws configure set aws_secret_access_key [REDACTED]'],
    ['<password>two words</password>', '<password>[REDACTED]</password>'],
    ['postgres://app:12345#abc@db/shop', 'postgres://app:[REDACTED]@db/shop'],
    [`Digest realm="x", response="${'6629fae4'.repeat(4)}"`, 'Digest realm="x", response="[REDACTED]"'],
    ['mysql -u root -phunter2 shop', 'mysql -u root -p[REDACTED] shop'],
    ["sshpass -p 'two words' ssh host", 'sshpass -p [REDACTED] ssh host'],
    ['docker login -u bot -p hunter2', 'docker login -u bot -p [REDACTED]'],
  ])('%s', (text, redacted) => expect(safeText(text)).toBe(redacted));

  it.each([
    "SyntaxError: Unexpected token: '}'",
    'GITHUB_TOKEN: ***',
    'token = lexer.next()',
    'TOKEN_FILE=/run/token1.txt CACHE_KEY=Linux-node20-abc123 TOKEN_LIMIT=4096',
    'mysql -u root -p shop',
    'error: invalid token: expired at noon',
    'http://localhost:8080/users/@me',
  ])('leaves "%s" alone', (text) => expect(safeText(text)).toBe(text));

  it.each([
    ['on its own lines', (key) => key],
    ['behind a prefix', (key) => key.replace(/^/gm, '#7 0.312 ')],
    ['in JSON', (key) => JSON.stringify({ key })],
    ['with no end', (key) => key.replace(/-----END.*/, '')],
  ])('removes a private key %s, and nothing after it', (_, wrap) => {
    const key = generateKeyPairSync('ec', { namedCurve: 'P-384' }).privateKey.export({ type: 'pkcs8', format: 'pem' });
    const redacted = safeText(`${wrap(key)}\n\n\n\n\nerror: AbstractSingletonProxyFactoryBean`);
    for (const row of key.split('\n').filter((row) => row && !row.includes('-'))) expect(redacted).not.toContain(row);
    expect(redacted).toContain('error: AbstractSingletonProxyFactoryBean');
  });

  it('leaves nothing for secretlint to find', async () => {
    const config = { rules: rules.map((rule) => ({ id: rule.meta.id, rule })) };
    const found = async (content) =>
      (await lintSource({ source: { content, filePath: 'job.log', contentType: 'text' }, options: { config } }))
        .messages;
    const text = TOKENS.map((token) => `using ${token}`).join('\n');
    expect((await found(text)).length).toBeGreaterThan(3);
    expect(await found(safeText(text))).toEqual([]);
  });

  it.each(['eyJ', 'authorization: Basic ', ' --password ', '?sig=', '-----BEGIN PRIVATE KEY-----\n'])(
    'removes a secret of 16 million characters after "%s"',
    (start) => expect(safeText(start + 'a1'.repeat(8e6)).length).toBeLessThan(100),
  );

  it.each([
    'token=',
    'token_url=',
    'mysql ',
    '<token>',
    '://a:',
    'curl -u ',
    'eyJ',
    'authorization: ',
    '-----BEGIN PRIVATE KEY-----',
  ])('finds a token after a megabyte of "%s"', (unit) => {
    expect(safeText(`${unit.repeat(1e6 / unit.length)} @ ${TOKENS[0]}`)).not.toContain(TOKENS[0]);
  });
});
