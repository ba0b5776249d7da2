import { anyOf, forLongRuns } from '../patterns.ts';
import { visibleText } from './terminal.ts';

export const REDACTED = '[REDACTED]';

// Every pattern here meets lines of any length. Each is bounded, or consumes what it scans, so time stays linear.
const TOKEN_SHAPES = anyOf(
  [
    /gh[pousr]_[A-Za-z0-9]{2}[\w.-]{18,}/, // installation tokens can hold a whole JWT
    /github_pat_\w{20,}/,
    /gl(?:pat|dt|rt|rtr|cbt|ptt|ft|imt|agent|oas|soat|ffct)-[\w.-]{16,}/,
    /npm_[A-Za-z0-9]{30,}|pypi-Ag[\w-]{30,}|rubygems_[0-9a-f]{40,}|dckr_[po]at_[\w-]{20,}/,
    /xox[abeoprs]-[\w-]{10,}|xapp-\d-[\w-]{10,}/,
    /\bsk-(?:ant|proj|svcacct|admin|or)-[\w-]{16,}|\bsk-[A-Za-z0-9]{20,}/,
    /\b[sr]k_(?:live|test)_\w{16,}|whsec_[\w+/=]{20,}|\bSG\.[\w-]{16,64}\.[\w-]{16,}/,
    /(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b|AIza[\w-]{35}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,}/,
    /\b(?:hf|gsk|ntn|lin_api|shp(?:at|ss|ca|pa)|bk[a-z]{2}|do[opr]_v1|vc[piark]|cf(?:k|ut|at))_[A-Za-z0-9]{28,}/,
    /\b(?:hv[sbr]\.|figd_|glsa_|glc_|ops_ey|tskey-)[\w+/=-]{24,}|\bdapi[0-9a-f]{32}/,
    /eyJ[\w-]{8,}(?:\.[\w-]+){0,4}/, // a JWT, or other encoded JSON such as a Docker login
  ],
  'g',
);

const TOKEN = forLongRuns(TOKEN_SHAPES);
const HAS_TOKEN = new RegExp(TOKEN.source);

const MAY_NAME_A_SECRET =
  /token|secret|passw|passp|[_-]pass|pwd|key|auth|cookie|credential|bearer|sig(?:nature)?=|hooks|curl |login |sshpass|mysql|mariadb|redis-cli|digest /i;
/** A user and password in a URL, or a token in place of both. */
const URL_SECRETS = [
  /(:\/\/[^\s/:@]{0,128}:)(?!\d{1,5}(?:\/|[?#][\w-]{1,64}=))(?:[^\s/"<>]{1,512}|[^\s@"<>]{1,128})(?=@[\w[])/g,
  /(:\/\/)[\w-]{24,512}(?=(?::[^\s/@]{0,32})?@)/g,
];

/** In each pattern, group 1 introduces the secret and is kept. */
const INTRODUCED_SECRETS = [
  /(hooks\.slack\.com\/\w{1,16}\/|discord(?:app)?\.com\/api\/webhooks\/)[\w/-]+/g,
  /([?&](?:sig|signature|x-amz-signature|x-goog-signature|key)=)[^\s&"']{8,}/gi,
  /(\bbearer )(?=[a-z]{0,24}[\d._-])[\w.~+/=-]{12,}/gi,
  /(\b(?:set-)?cookie["']?: ?["']?)[\w.-]{1,64}=[^"']+/gi,
  /(\bcurl\b.{0,300}? (?:-u|--user)[ =]?["']?[^\s:]{1,128}:)[^\s"']+/g,
  /(\b(?:docker|podman|helm registry) login\b.{0,200}? -p[ =]?)\S+/g,
  /(\bsshpass -p ?|\b(?:mysql|mariadb)[\w-]{0,8} (?:.{0,200}? )?-p|\bredis-cli (?:.{0,200}? )?-a )(?![$*])(?:"[^"]{1,256}"|'[^']{1,256}'|\S+)/g,
  /(\b(?:config(?:ure)? set|set-secret) [\w.:/-]{0,100}(?:secret|token|password|[_-]key)[\w-]{0,24} )(?![-<$*])\S{4,}/gi,
  /(<(?:[\w.:-]{0,40}(?:password|passphrase|secret|token)|[\w:-]{0,20}(?:api|private|access)[_-]?key)>)(?![$*])[^<]{1,4096}(?=<\/)/gi,
  /(\bDigest .{0,1000}?\bresponse=\\?"?)[0-9a-f]{16,}/gi,
  /( --?(?:[a-z-]{1,24}-)?(?:password|token|secret|api-key) )(?![-<$*]|(?:is|or|and|to|flag|option)\b)\S{4,}/g,
].map(forLongRuns);

const AUTHORIZATION = forLongRuns(
  /(authorization\\?["']?\]?\s{0,4}(?:=>|[:=])\s{0,4}\[?\s?\\?["']?)(?:([a-z][\w-]{2,20}) )?([^\s"'\\]{4,})/gi,
);
const AUTH_SCHEME = /^(?:basic|bearer|token|digest|negotiate|ntlm|oauth|api-?key|bot|sharedkey)$/i;

const SECRET_WORD =
  /passw(?:or)?d|passphrase|[_-]pass|[_-]pwd|;pwd|secret|token|credentials?|[_"]auth|(?:api|access|secret|private|account|signing|encryption|license|master|deploy)[_-]?key/;
const SECRET_NAME = new RegExp(`(?:${SECRET_WORD.source})(?:[_-](?:base|value|\\d{1,2}))?\\\\?["']?$`, 'i');
/** Names such as `STRIPE_KEY` and `DB_PASSWORD_PROD` may hold a secret. These ones only say something about one. */
const ABOUT_A_SECRET =
  /[_-](?:file|path|dir|ur[il]|endpoint|host|name|id|arn|ref|type|kind|mode|method|provider|source|version|length|size|count|limit|ttl|expiry|at|env|var|user(?:name)?|header|prefix|enabled)\W*$|(?:cache|primary|foreign|public|pub|sort|partition|idempotency|restore|project|host|gpg)[_-]key/i;
/** A separator belongs to the value, unless another setting follows it. */
const BARE_VALUE = /[^\s"'&;,]+(?:[&;,](?![\w.-]{1,64}(?: \w{1,16})?[=:])[^\s"'&;,]+){0,16}/;
const ASSIGNMENT = new RegExp(
  `((?:${SECRET_WORD.source}|[_-]key)(?:[_-][a-z\\d]{1,16}){0,3}\\\\?["']?)( {0,4}(?:=>|:=|=(?!=)|:(?!:))[ \\t]{0,8})` +
    `("[^"]{1,4096}"|'[^']{1,4096}'|\\\\"[^"]{1,4096}"|${BARE_VALUE.source})`,
  'gi',
);
const NO_SECRET =
  /^\\?["']?(?:\*+|\[?(?:redacted|secure|masked|hidden)\]?|true|false|null|nil|none|undefined|read|write|string|str|\$\{.*|\$\(.*|\$[A-Z_]+|<.*>|.{0,3}?)\\?["']?[)}\]]?$/i;

/** A value that is no secret itself may hold one, as in `TOKEN_URL=https://host/?secret=x`. */
const MAX_NESTED_CHARS = 4100;

const KEY_BEGIN = /-----BEGIN [A-Z0-9 ]{0,40}PRIVATE KEY(?: BLOCK)?-----/;
const KEY_END = /-----END [A-Z0-9 ]{0,40}PRIVATE KEY/;
const KEY_ON_ONE_LINE = new RegExp(`(${KEY_BEGIN.source})(?:[^-]+(?:-(?!----)[^-]*){0,64})`, 'g');
const KEY_MATERIAL = forLongRuns(/[A-Za-z0-9+/=]{20,}/g);
const KEY_REMAINDER = /(^|\s)[A-Za-z0-9+/=]{1,19}(?=["',\\n]{0,4}$)/;
/** Headers and a blank line may stand inside a key. More lines than this without key material end an unclosed one. */
const KEY_PATIENCE = 4;

function looksRandom(value: string): boolean {
  return value.length >= 8 && /[a-z]/i.test(value) && /\d|[a-z][A-Z].{0,16}[a-z][A-Z]/.test(value);
}

function redactAuthorization(whole: string, header: string, scheme: string | undefined, value: string): string {
  const isSecret = (scheme !== undefined && AUTH_SCHEME.test(scheme)) || looksRandom(value);
  if (scheme && looksRandom(scheme) && !scheme.includes('HMAC')) return `${header}${REDACTED} ${value}`;
  return isSecret && !NO_SECRET.test(value) ? `${header}${scheme ? `${scheme} ` : ''}${REDACTED}` : whole;
}

/** `PASSWORD=x` is always a secret. `token: expired` is prose, unless the value is quoted, random or all that is left. */
function redactAssignment(whole: string, name: string, sign: string, value: string, at: number, line: string): string {
  if (NO_SECRET.test(value.slice(0, 200))) return whole;
  const before = line.slice(Math.max(0, at - 12), at);
  if (!SECRET_NAME.test(before + name)) {
    const isVariable = name === name.toUpperCase() && !name.endsWith('KEY') && !/^[\d.]+$/.test(value);
    const mayBeSecret = !ABOUT_A_SECRET.test(before + name) && (isVariable || looksRandom(value));
    if (!mayBeSecret) return name + sign + (value.length < MAX_NESTED_CHARS ? redactAssignments(value) : value);
  }
  if (/(?:unexpected|illegal|unknown) $/i.test(before)) return whole;
  const quoteMark = /^\\?["']/.exec(value)?.[0] ?? '';
  // Source code assigns expressions to such names, as in `token = lexer.next()`.
  if (
    sign.startsWith(' =') &&
    !quoteMark &&
    /^[A-Za-z_]+(?:\.[A-Za-z_]+)*(?:[([]|$)/.test(value) &&
    !/^passw/i.test(name)
  )
    return whole;
  const isSetting = !/[a-z] $/i.test(before) && at + whole.length === line.length;
  const isSecret = sign === '=' || quoteMark !== '' || isSetting || looksRandom(value);
  return isSecret ? `${name}${sign}${quoteMark}${REDACTED}${quoteMark}` : whole;
}

const redactAssignments = (text: string): string => text.replace(ASSIGNMENT, redactAssignment);

function redactLine(line: string): string {
  let text = HAS_TOKEN.test(line) ? line.replace(TOKEN, REDACTED) : line;
  if (text.includes('@')) for (const pattern of URL_SECRETS) text = text.replace(pattern, `$1${REDACTED}`);
  if (!MAY_NAME_A_SECRET.test(text)) return text;
  for (const pattern of INTRODUCED_SECRETS) text = text.replace(pattern, `$1${REDACTED}`);
  return redactAssignments(text.replace(AUTHORIZATION, redactAuthorization));
}

/** Redacts the lines of one text, in order. It has state because a private key spans lines. */
export class Redactor {
  #patience = 0;
  #afterKeyMaterial = false;

  redact(line: string): string {
    const text = this.#patience > 0 ? this.#redactKeyLine(line) : line;
    if (!text.includes('PRIVATE KEY')) return redactLine(text);
    const afterLastBegin = text.split(KEY_BEGIN).slice(1).at(-1);
    this.#patience = afterLastBegin === undefined || KEY_END.test(afterLastBegin) ? 0 : KEY_PATIENCE;
    return redactLine(text.replace(KEY_ON_ONE_LINE, `$1${REDACTED}`));
  }

  #redactKeyLine(line: string): string {
    const text = line.replace(KEY_MATERIAL, REDACTED);
    const isRemainder = this.#afterKeyMaterial && text === line && line.split(/\s+/).length <= 3;
    this.#afterKeyMaterial = text !== line;
    this.#patience = this.#afterKeyMaterial ? KEY_PATIENCE : this.#patience - 1;
    return isRemainder ? text.replace(KEY_REMAINDER, `$1${REDACTED}`) : text;
  }
}

export function redactText(
  text: string,
  { clean = (line: string): string => line, redactor = new Redactor() } = {},
): string {
  return text
    .split('\n')
    .map((line) => redactor.redact(clean(line)))
    .join('\n');
}

/** Cleans and redacts text that doesn't come from a log: a name, a test report's message, a commit's subject. */
export const safeText = (text: string): string => redactText(text, { clean: visibleText });

/** Whether a field's name marks its value as a secret, as it would in a line of JSON. */
export function isSecretField(name: string, value: string): boolean {
  if (!MAY_NAME_A_SECRET.test(name) && !/^pass$/i.test(name)) return false;
  const [lead, sample] = [`"${name.replace(/^(?=pass$|pwd$)/i, '_')}": `, JSON.stringify(value.slice(0, 200))];
  return redactLine(lead + sample) !== lead + redactLine(sample);
}
