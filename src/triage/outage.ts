import { anyOf } from '../logs/patterns.ts';
import { isDiagnostic } from '../logs/structure/signals.ts';
import type { Symptom } from '../logs/symptoms/symptom.ts';

const RUNNER_FAULT = anyOf(
  [
    /No space left on device|\bENOSPC\b(?!.*watch)|not enough space on the disk/,
    /runner has received a shutdown signal|lost communication with the server|Job failed \(system failure\)/,
    /agent (?:was|has been) (?:lost|removed)|hudson\.remoting\.(?:ChannelClosed|RequestAborted)Exception/,
  ],
  'i',
);

const NETWORK_FAULT = anyOf(
  [
    /\b(?:ETIMEDOUT|ESOCKETTIMEDOUT|ECONNRESET|ECONNREFUSED|EAI_AGAIN|ENETUNREACH|EHOSTUNREACH|E(?:429|50[0234]))\b/,
    /Temporary failure (?:in name resolution|resolving)|Could(?: not|n't) resolve host|getaddrinfo ENOTFOUND|UnknownHostException/,
    /Connection (?:timed out|reset|refused)|(?:read|connect|operation) timed out|i\/o timeout|TLS handshake timeout|socket hang up/,
    /Network is unreachable|Failed to connect to|Timeout was reached|Client\.Timeout exceeded|server misbehaving|Could not connect to |toomanyrequests|rate limit exceeded/,
    /Too Many Requests|Bad Gateway|Service (?:Temporarily )?Unavailable|Gateway Time-?out|Internal Server Error/,
    /(?:HTTP(?:\/[\d.]+)?|status(?: code)?|returned error|response(?: code)?|error|got)[ :=]{1,3}(?:429|50[0234])\b/,
  ],
  'i',
);

const HOST =
  /(?:\w:\/\/(?:[^\s/@]{1,200}@)?|\bhost(?:name)?[=:]? ?['"]?|\b(?:ENOTFOUND|EAI_AGAIN|lookup|connect to|resolving) '?)([a-z][\w-]*(?:\.[\w-]+)*)|(?<![\w.-])((?:\d{1,3}\.){3}\d{1,3})(?::| port )\d/gi;
/** A name with no dot is a service container, and a private address is the job's own network. */
const OWN_HOST =
  /^[^.]+$|\.(?:local|localhost|test|invalid)$|^host\.docker\.internal$|^(?:127|10|0|192\.168|172\.(?:1[6-9]|2\d|3[01]))\./i;
const MENTIONS_LOOPBACK = /localhost|127\.0\.0\.1|\[?::1\]?:\d|0\.0\.0\.0/;
/** These reach outside by their nature, and don't always say where to. */
const FETCHING_TOOL =
  /^npm (?:error|ERR!) (?:network|code E\d{3})|Retry\(total=0|Could not transfer artifact|Failed to download action|toomanyrequests/m;

/** A status that the host answered with. Any other network fault means that it could not be reached. */
const STATUSES: [RegExp, number][] = [
  [/429|too ?many ?requests|rate limit/i, 429],
  [/500|Internal/i, 500],
  [/502|Bad Gateway/i, 502],
  [/503|Unavailable/i, 503],
  [/504|Gateway Time/i, 504],
];

/** The symptom's lines, unless a test printed them on purpose or a compiler quotes source that holds them. */
function candidTextOf({ lines, kind, title }: Symptom): string {
  const head = lines[0]?.text ?? '';
  const isStaged = (isDiagnostic(head) && !/\w:\/\//.test(head)) || (kind === 'test' && /assert|expect/i.test(title));
  return isStaged ? '' : lines.map((line) => line.text).join('\n');
}

/** `identity` is equal for all faults of one kind at one host. */
export function networkFaultIn(symptom: Symptom): { proof: string; identity: string | undefined } | undefined {
  const candid = candidTextOf(symptom);
  // Quoted lines are cut shorter than the symptom's own text, and the fault often comes last.
  const text = candid && `${candid}\n${symptom.text}`;
  const fault = NETWORK_FAULT.exec(text)?.[0];
  if (!fault || MENTIONS_LOOPBACK.test(text)) return undefined;
  const hosts = [...text.matchAll(HOST)].map((match) => match[1] ?? match[2] ?? '');
  const outside = hosts.find((host) => !OWN_HOST.test(host));
  const status = STATUSES.find(([pattern]) => pattern.test(fault))?.[1] ?? 'unreachable';
  // A 500, or any answer that a test gets, may come from one endpoint and not the host.
  const isOwnMatter = status === 500 || (symptom.kind === 'test' && status !== 'unreachable');
  if (outside)
    return { proof: `${outside} failed: ${fault}`, identity: isOwnMatter ? undefined : `${outside} ${status}` };
  return hosts.length === 0 && FETCHING_TOOL.test(text)
    ? { proof: `a registry failed: ${fault}`, identity: undefined }
    : undefined;
}

function outageIn(symptom: Symptom): string | undefined {
  const runnerFault = RUNNER_FAULT.exec(candidTextOf(symptom))?.[0];
  return runnerFault ? `the runner failed: ${runnerFault}` : networkFaultIn(symptom)?.proof;
}

/** What tools say once a download has failed. */
const FETCH_FAILED =
  /(?:fail\w{0,10}|could ?n[o']t|unable|error|cannot) (?:to )?(?:download|fetch|clon|pull|transfer|retriev|upload|get |locate package|resolve (?:dependencies|all))|could not install|No matching distribution|find a version|^(?:tar|gzip|unzip):|Max retries|index files failed|is not signed/i;

/**
 * What failed outside the project, if that accounts for the whole job. A job may survive a network error, so another
 * error counts as its consequence only if it follows in the same step and speaks of fetching.
 */
export function outageOf(symptoms: Symptom[]): string | undefined {
  const outages = symptoms.map(outageIn);
  const [first] = symptoms;
  const isAccountedFor = (symptom: Symptom, index: number): boolean =>
    outages[index] !== undefined ||
    (symptom.kind !== 'test' &&
      symptom.step === first?.step &&
      (outages[0]?.startsWith('the runner') || FETCH_FAILED.test(symptom.title)) &&
      !symptom.lines.some((line) => isDiagnostic(line.text.replace(/^##\[error\]|^\[ERROR\] /, ''))));
  return symptoms.every(isAccountedFor) ? outages[0] : undefined;
}

/**
 * Where an outage accounts for the job, what followed from it is no symptom. Where it doesn't, the job's own errors
 * lead, and give an issue its title.
 */
export function inLightOfOutage(symptoms: Symptom[], outage: string | undefined): Symptom[] {
  const outside = symptoms.filter(outageIn);
  return outage ? outside : [...symptoms.filter((symptom) => !outside.includes(symptom)), ...outside];
}
