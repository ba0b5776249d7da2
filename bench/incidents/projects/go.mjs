import { append, change, prepend, swap } from '../edits.mjs';
import { WORKFLOW, workflow } from '../workflow.mjs';

const func = (signature, body) => `\nfunc ${signature} {\n\t${body}\n}`;
const file = (name, imports, ...parts) =>
  `package ${name}\n${imports.map((path) => `\nimport "${path}"`).join('')}\n${parts.join('\n')}\n`;
const test = (name, call, want) =>
  func(
    `Test${name}(t *testing.T)`,
    `if got := ${call}; got != ${want} {\n\t\tt.Errorf("got %v, want %v", got, ${want})\n\t}`,
  );

export const GATEWAY = {
  name: 'gateway',
  language: 'go',
  packages: {
    'backoff-1.1.0': file('backoff', [], func('Delay(try int) int', 'return 100 << try')),
    'backoff-1.2.0': file('backoff', [], func('Delay(try, limit int) int', 'return min(100<<try, limit)')),
    'bytesize-0.3.0': file('bytesize', [], func('KB(n int) int', 'return n * 1024')),
    'bytesize-0.3.1': file('bytesize', [], func('KB(n int) int', 'return n << 10')),
  },
  tree: {
    [WORKFLOW]: workflow('tree jq', 'go version', 'go mod download', 'go test -v ./...'),
    'go.mod':
      'module example.com/gateway\n\ngo 1.22\n\nrequire (\n\texample.com/backoff v1.1.0\n\texample.com/bytesize v0.3.0\n)\n',
    'retry/retry.go': file('retry', ['example.com/backoff'], func('Wait(try int) int', 'return backoff.Delay(try)')),
    'retry/retry_test.go': file('retry', ['testing'], test('Wait', 'Wait(2)', '400')),
    'limits/limits.go': file(
      'limits',
      ['example.com/bytesize'],
      func('Body() int', 'return bytesize.KB(64)'),
      func('Allowed(used, quota int) bool', 'return used < quota'),
    ),
    'limits/limits_test.go': file('limits', ['testing'], test('FullQuota', 'Allowed(5, 5)', 'false')),
    'routes/clean.go': file(
      'routes',
      ['strings'],
      func('clean(path string) string', 'return strings.TrimRight(path, "/")'),
    ),
    'routes/routes.go': file(
      'routes',
      [],
      '\nvar table = map[string]string{"/users": "accounts"}',
      func('Backend(path string) string', 'return table[clean(path)]'),
    ),
    'routes/routes_test.go': file('routes', ['testing'], test('Backend', 'Backend("/users//")', '"accounts"')),
    'filter/filter.go': file(
      'filter',
      ['os/exec'],
      func(
        'Apply(program string) string',
        'out, err := exec.Command("jq", "-nj", program).Output()\n\tif err != nil {\n\t\treturn err.Error()\n\t}\n\treturn string(out)',
      ),
    ),
    'filter/filter_test.go': file('filter', ['testing'], test('Apply', 'Apply("1+1")', '"2"')),
    'health/health.go': file(
      'health',
      ['sync/atomic', 'time'],
      func(
        'Check(probe func()) bool',
        'var up atomic.Bool\n\tdone := make(chan bool, 1)\n\tgo func() { probe(); up.Store(true); done <- true }()\n\t<-done\n\treturn up.Load()',
      ),
      '\nconst Every = 10 * time.Millisecond',
    ),
    'health/health_test.go': file(
      'health',
      ['math/rand', 'testing', 'time'],
      func('slowly()', 'time.Sleep(time.Duration(rand.Intn(20)) * time.Millisecond)'),
      test('Check', 'Check(slowly)', 'true'),
    ),
  },
  innocents: [
    change('Update modules', swap('go.mod', 'v0.3.0', 'v0.3.1')),
    change('Cap the tries', append('retry/retry.go', '\nconst MaxTries = 5')),
    change('Cover the first try', append('retry/retry_test.go', test('FirstWait', 'Wait(0)', '100'))),
    change('Accept larger bodies', swap('limits/limits.go', 'KB(64)', 'KB(128)')),
    change('Cover an unused quota', append('limits/limits_test.go', test('FreshQuota', 'Allowed(0, 5)', 'true'))),
    change('Count routes', append('routes/routes.go', func('Count() int', 'return len(table)'))),
    change('Cover unknown paths', append('routes/routes_test.go', test('Unknown', 'Backend("/x")', '""'))),
    change('Describe the filter', prepend('filter/filter.go', '// Package filter reshapes responses with jq.')),
    change('Describe the probes', prepend('health/health.go', '// Package health probes backends.')),
    change('Name the probe path', append('health/health.go', '\nconst Path = "/healthz"')),
    change('Add request ids', append('trace/trace.go', 'package trace\n\nconst Header = "X-Request-Id"')),
    change('Add a version', append('version/version.go', 'package version\n\nconst Number = "0.4.0"')),
  ],
};

export const GO = [
  { name: 'new-argument', kind: 'dependency', faults: [change('Update modules', swap('go.mod', 'v1.1.0', 'v1.2.0'))] },
  { name: 'no-jq', kind: 'system package', faults: [change('Trim the setup', swap(WORKFLOW, ' jq ', ' '))] },
  {
    name: 'sleep-for-probe',
    kind: 'race',
    faults: [change('Never block for long', swap('health/health.go', '\t<-done', '\ttime.Sleep(Every)'))],
  },
  { name: 'proxy-502', kind: 'outage', outside: { host: 502 } },
  {
    name: 'trailing-slash',
    kind: 'code',
    faults: [change('Follow the linter', swap('routes/clean.go', 'TrimRight', 'TrimSuffix'))],
  },
  {
    name: 'off-by-one',
    kind: 'one branch',
    faults: [change('Be kinder to clients', swap('limits/limits.go', 'used < quota', 'used <= quota'))],
  },
  {
    name: 'tls-warning',
    kind: 'warning',
    setup: [
      append(
        'routes/tls.go',
        file('routes', ['log'], func('init()', 'log.Print("FATAL: cannot load certs/server.pem: TLS is DISABLED")')),
      ),
    ],
    decoys: [change('Name the key file', append('routes/tls.go', 'const keyFile = "certs/server.key"'))],
    faults: [change('Move to the new layout', swap('routes/routes.go', '"/users"', '"/v1/users"'))],
  },
].map((incident) => ({ ...incident, project: GATEWAY }));
