import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Ajv2020 } from 'ajv/dist/2020.js';

const CACHE = fileURLToPath(new URL('../../node_modules/.cache/github-schemas', import.meta.url));

/** The first unpacks to 400 MB, so none is a dependency: one file of each is fetched once. */
const PACKAGES = {
  rest: ['@octokit/openapi@24.0.0', 'generated/api.github.com.json'],
  webhooks: ['@octokit/openapi-webhooks@12.1.0', 'generated/api.github.com.json'],
  examples: ['@octokit/webhooks-examples@7.6.1', 'api.github.com/index.json'],
};

function fileOf(kind) {
  const [spec, inside] = PACKAGES[kind];
  const file = join(CACHE, `${spec.replace(/\W+/g, '-')}.json`);
  if (existsSync(file)) return file;
  mkdirSync(CACHE, { recursive: true });
  const cwd = mkdtempSync(join(CACHE, 'fetch-'));
  try {
    const options = { cwd, encoding: 'utf8', shell: process.platform === 'win32' };
    const tarball = execFileSync('npm', ['pack', '--silent', '--ignore-scripts', spec], options).trim();
    execFileSync('tar', ['-xzf', tarball, `package/${inside}`], options);
    renameSync(join(cwd, 'package', inside), file);
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
  return file;
}

export function setup() {
  for (const kind of Object.keys(PACKAGES)) fileOf(kind);
}

const load = (kind) => JSON.parse(readFileSync(fileOf(kind), 'utf8'));

/** GitHub's own sample payloads of one event. */
export const examplesOf = (event) => load('examples').find(({ name }) => name === event).examples;

const BLANKS = { string: '', integer: 0, number: 0, boolean: false, array: [], object: {} };

class Description {
  #ajv = new Ajv2020({
    strict: false,
    validateSchema: false,
    validateFormats: false,
    inlineRefs: false,
    code: { optimize: false },
  });
  #added = new Set();
  #checks = new Map();

  constructor(kind) {
    this.document = load(kind);
  }

  follow(node) {
    if (!node.$ref) return node;
    const [, ...path] = node.$ref.split('/');
    return this.follow(path.reduce((at, key) => at[key], this.document));
  }

  /** Adds blanks for the required fields that a fake has no use for, and throws if the rest is not as described. */
  conform(schema, value) {
    const whole = this.#fill(schema, JSON.parse(JSON.stringify(value)), '');
    if (!this.#checks.has(schema)) this.#checks.set(schema, this.#ajv.compile(this.#forAjv(schema)));
    const check = this.#checks.get(schema);
    if (!check(whole)) throw new Error(this.#ajv.errorsText(check.errors));
    return whole;
  }

  #fill(named, given, path) {
    const schema = this.follow(named);
    const choices = schema.oneOf ?? schema.anyOf;
    if (choices) return this.#fill(choices[0], given, path);
    const parts = [schema, ...(schema.allOf ?? []).map((part) => this.follow(part))];
    const types = [parts.find((part) => part.type)?.type].flat();
    if (given === null || (given === undefined && (schema.nullable || types.includes('null')))) return null;
    const value = given ?? schema.enum?.[0] ?? BLANKS[types[0]] ?? null;
    if (Array.isArray(value)) return value.map((item) => this.#fill(schema.items ?? {}, item, path));
    const fields = Object.assign({}, ...parts.toReversed().map((part) => part.properties));
    if (!value || typeof value !== 'object' || Object.keys(fields).length === 0) return value;
    const names = new Set([...Object.keys(value), ...parts.flatMap((part) => part.required ?? [])]);
    return Object.fromEntries(
      [...names].map((name) => {
        if (name in value && !fields[name]) throw new Error(`GitHub describes no field ${path}.${name}`);
        return [name, this.#fill(fields[name] ?? {}, value[name], `${path}.${name}`)];
      }),
    );
  }

  /** OpenAPI 3.0's `nullable` becomes JSON Schema, and only the schemas that are used get compiled. */
  #forAjv(node) {
    if (Array.isArray(node)) return node.map((item) => this.#forAjv(item));
    if (!node || typeof node !== 'object') return node;
    if (typeof node.$ref === 'string') {
      const name = node.$ref.split('/').at(-1);
      if (!this.#added.has(name) && this.#added.add(name)) this.#ajv.addSchema(this.#forAjv(this.follow(node)), name);
      return { $ref: name };
    }
    const { nullable, example, examples, discriminator, ...rest } = node;
    const schema = Object.fromEntries(Object.entries(rest).map(([key, value]) => [key, this.#forAjv(value)]));
    return nullable === true ? { anyOf: [{ type: 'null' }, schema] } : schema;
  }
}

let rest;
let webhooks;

/** Checks a call and its successful reply against GitHub's REST description, and gives the reply in full. */
export function conformReply({ method, route, query, body }, status, reply) {
  rest ??= new Description('rest');
  const operation = rest.document.paths[route]?.[method.toLowerCase()];
  if (!operation?.responses[status]) throw new Error(`GitHub describes no ${status} for ${method} ${route}`);
  const known = (operation.parameters ?? []).map((parameter) => rest.follow(parameter).name);
  const stray = Object.keys(query).find((name) => !known.includes(name));
  if (stray) throw new Error(`GitHub describes no parameter ${stray} for ${route}`);
  if (body) rest.conform(operation.requestBody.content['application/json'].schema, body);
  const schema = rest.follow(operation.responses[status]).content?.['application/json']?.schema;
  return schema ? rest.conform(schema, reply) : reply;
}

export function conformWebhook(event, payload) {
  webhooks ??= new Description('webhooks');
  const name = [event, payload.action].filter(Boolean).join('-').replaceAll('_', '-');
  return webhooks.conform(
    webhooks.document.webhooks[name].post.requestBody.content['application/json'].schema,
    payload,
  );
}
