import { append, change, prepend, swap } from '../edits.mjs';
import { WORKFLOW, workflow } from '../workflow.mjs';

const def = (signature, body) => `\n\ndef ${signature}:\n    ${body}`;
const suite = (module, names, ...tests) => `from blog.${module} import ${names}\n${tests.join('\n')}\n`;

export const BLOG = {
  name: 'blog',
  language: 'python',
  packages: {
    'urlwords-1.2.0': def('join(text)', 'return "-".join(text.lower().split())'),
    'urlwords-1.3.0': def('join(text)', 'return "-".join(text.split())'),
    'readtime-0.4.1': def('minutes(words)', 'return words // 200'),
    'readtime-0.4.2': def('minutes(words)', 'return int(words) // 200'),
  },
  tree: {
    [WORKFLOW]: workflow('tree gettext', 'python --version', 'pip install -r requirements.txt', 'python -m pytest'),
    'requirements.txt': 'readtime==0.4.1\nurlwords==1.2.0\n',
    'settings.ini': '[site]\npage_size = 10\ncomments = yes\ntheme = light\n',
    'locale/de.po': 'msgid "Home"\nmsgstr "Start"\n',
    'blog/__init__.py': '',
    'blog/posts.py': `import readtime
import urlwords
${def('permalink(title)', 'return "/posts/" + urlwords.join(title)')}
${def('length(words)', 'return max(1, readtime.minutes(words))')}
${def('teaser(text)', 'return text[:12] + "..."')}
`,
    'blog/settings.py': `import configparser
from distutils.util import strtobool

parser = configparser.ConfigParser()
parser.read("settings.ini")
SITE = parser["site"]
COMMENTS = strtobool(SITE["comments"])
`,
    'blog/paging.py': `from blog.settings import SITE
${def('pages(count)', 'return -(-count // int(SITE["page_size"]))')}
`,
    'blog/footer.py': `from datetime import date
${def('notice(owner)', 'return f"(c) {date.today().year} {owner}"')}
`,
    'blog/languages.py': `import subprocess
${def('catalogue(code)', 'return subprocess.check_output(["msgfmt", "-o", "-", f"locale/{code}.po"])')}
`,
    'blog/feeds.py': `from concurrent.futures import ThreadPoolExecutor, as_completed


def gather(urls, fetch):
    with ThreadPoolExecutor() as pool:
        jobs = [pool.submit(fetch, url) for url in urls]
        return [job.result() for job in jobs]
`,
    'tests/test_posts.py': suite(
      'posts',
      'length, permalink, teaser',
      def('test_permalink()', 'assert permalink("Hello World") == "/posts/hello-world"'),
      def('test_teaser()', 'assert teaser("A long first sentence") == "A long first..."'),
    ),
    'tests/test_paging.py': suite('paging', 'pages', def('test_last_page_counts()', 'assert pages(25) == 3')),
    'tests/test_footer.py': suite('footer', 'notice', def('test_notice()', 'assert notice("Acme") == "(c) 2026 Acme"')),
    'tests/test_languages.py': suite(
      'languages',
      'catalogue',
      def('test_german()', 'assert b"Start" in catalogue("de")'),
    ),
    'tests/test_feeds.py': `import random\nimport time\n\n${suite(
      'feeds',
      'gather',
      def('slowly(url)', 'time.sleep(random.random() / 50)\n    return url'),
      def('test_gather()', 'assert gather(["a", "b"], slowly) == ["a", "b"]'),
    )}`,
  },
  innocents: [
    change('Refresh the pins', swap('requirements.txt', '0.4.1', '0.4.2')),
    change('Go dark', swap('settings.ini', 'light', 'dark')),
    change('Count words', append('blog/posts.py', def('words(text)', 'return len(text.split())'))),
    change('Cover short posts', append('tests/test_posts.py', def('test_length()', 'assert length(20) == 1'))),
    change('Describe paging', prepend('blog/paging.py', '"""Splits the list of posts into pages."""')),
    change('Cover an empty blog', append('tests/test_paging.py', def('test_no_posts()', 'assert pages(0) == 0'))),
    change('Add type hints', swap('blog/footer.py', 'notice(owner):', 'notice(owner: str) -> str:')),
    change('Link the imprint', append('blog/footer.py', def('imprint()', 'return "/imprint"'))),
    change('Translate more', append('locale/de.po', '\nmsgid "Next"\nmsgstr "Weiter"')),
    change('List languages', append('blog/languages.py', def('known()', 'return ["de", "en"]'))),
    change('Use fewer threads', swap('blog/feeds.py', 'ThreadPoolExecutor()', 'ThreadPoolExecutor(4)')),
    change('Expose the theme', append('blog/settings.py', 'THEME = SITE["theme"]')),
    change('Add tags', append('blog/tags.py', def('split(tags)', 'return tags.split(",")').trimStart())),
  ],
};

const pageSize = change('Adjust the defaults', swap('settings.ini', 'page_size = 10', 'page_size = 20'));

export const PYTHON = [
  {
    name: 'slug-case',
    kind: 'dependency',
    faults: [change('Refresh the pins', swap('requirements.txt', '1.2.0', '1.3.0'))],
  },
  {
    name: 'no-gettext',
    kind: 'system package',
    faults: [change('Tidy the workflow', swap(WORKFLOW, ' gettext ', ' '))],
  },
  {
    name: 'no-distutils',
    kind: 'runner image',
    faults: [change('Make builds repeatable', swap(WORKFLOW, 'ubuntu-latest', 'ubuntu-24.04'))],
  },
  { name: 'latest-moved', kind: 'runner image', outside: { latest: 'ubuntu-24.04' } },
  { name: 'index-resets', kind: 'outage', outside: { host: 'reset' } },
  { name: 'new-year', kind: 'date', outside: { date: '2027-01-01' } },
  { name: 'page-size', kind: 'code', faults: [pageSize] },
  { name: 'old-race', kind: 'race', setup: [swap('blog/feeds.py', 'job in jobs]', 'job in as_completed(jobs)]')] },
  {
    name: 'teaser-and-paging',
    kind: 'two causes',
    faults: [
      change('Polish the front page', swap('blog/posts.py', '[:12]', '[:16]')),
      change(
        'Simplify arithmetic',
        swap('blog/paging.py', '-(-count // int(SITE["page_size"]))', 'count // int(SITE["page_size"])'),
      ),
    ],
  },
].map((incident) => ({ ...incident, project: BLOG }));
