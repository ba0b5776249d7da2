import { append, change, prepend, swap } from '../edits.mjs';
import { WORKFLOW, workflow } from '../workflow.mjs';

const main = (name) => `src/main/java/com/example/hotel/${name}.java`;
const tests = (name) => `src/test/java/com/example/hotel/${name}Test.java`;
const method = (signature, body) => `  public static ${signature} {\n    ${body}\n  }\n`;
const test = (name, want, call) => `  @Test\n  public void ${name}() {\n    assertEquals(${want}, ${call});\n  }\n`;
const type = (name, imports, ...members) =>
  `package com.example.hotel;\n\n${imports.map((path) => `import ${path};\n`).join('')}\npublic class ${name} {\n${members.join('\n')}}\n`;
const suite = (name, ...members) =>
  type(`${name}Test`, ['static org.junit.Assert.assertEquals', 'org.junit.Test'], ...members);
const member = (path, text) => swap(path, '\n}\n', `\n\n${text}}\n`);
const library = (name, ...members) => `package org.example;\n\npublic class ${name} {\n${members.join('')}}\n`;
const artifact = (tag, group, name, version) => `    <${tag}>
      <groupId>${group}</groupId>
      <artifactId>${name}</artifactId>
      <version>${version}</version>
    </${tag}>`;

export const HOTEL = {
  name: 'hotel',
  language: 'java',
  packages: {
    'phones-2.1.0': library('Phones', method('String digits(String text)', 'return text.replaceAll("[^0-9]", "");')),
    'phones-2.2.0': library(
      'Phones',
      method(
        'String digits(String text)',
        'if (!text.startsWith("+")) throw new IllegalArgumentException("no country code");\n    return text.replaceAll("[^0-9]", "");',
      ),
    ),
    'names-1.0.4': library('Names', method('String tidy(String name)', 'return name.trim();')),
    'names-1.0.5': library('Names', method('String tidy(String name)', 'return name.strip();')),
  },
  tree: {
    [WORKFLOW]: workflow('tree', 'java -version', 'mvn -B test'),
    'pom.xml': `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>com.example</groupId>
  <artifactId>hotel</artifactId>
  <version>0.7.0</version>
  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>
  <dependencies>
${artifact('dependency', 'org.example', 'phones', '2.1.0')}
${artifact('dependency', 'org.example', 'names', '1.0.4')}
${artifact('dependency', 'junit', 'junit', '4.13.2')}
  </dependencies>
  <build><plugins>
${artifact('plugin', 'org.apache.maven.plugins', 'maven-compiler-plugin', '3.13.0')}
${artifact('plugin', 'org.apache.maven.plugins', 'maven-surefire-plugin', '3.2.5')}
  </plugins></build>
</project>
`,
    [main('Guest')]: type(
      'Guest',
      ['org.example.Names', 'org.example.Phones'],
      method('String contact(String name, String phone)', 'return Names.tidy(name) + " " + Phones.digits(phone);'),
    ),
    [main('Season')]: type('Season', [], method('boolean isHigh(int month)', 'return month >= 6 && month <= 8;')),
    [main('Rates')]: type(
      'Rates',
      [],
      method('int night(int month)', 'return Season.isHigh(month) ? 120 : 80;'),
      method('int stay(int month, int nights)', 'return night(month) * nights;'),
    ),
    [main('Desk')]: type(
      'Desk',
      ['java.time.LocalTime', 'java.time.format.*', 'java.util.Locale'],
      method(
        'String opens()',
        'return DateTimeFormatter.ofLocalizedTime(FormatStyle.SHORT).withLocale(Locale.US).format(LocalTime.of(15, 0));',
      ),
    ),
    [tests('Guest')]: suite('Guest', test('listsContact', '"Guest 5550100"', 'Guest.contact("Guest ", "555-0100")')),
    [tests('Rates')]: suite('Rates', test('chargesMoreInAugust', '240', 'Rates.stay(8, 2)')),
    [tests('Desk')]: suite('Desk', test('showsTheTime', '"3:00 PM"', 'Desk.opens()')),
  },
  innocents: [
    change('Update libraries', swap('pom.xml', '1.0.4', '1.0.5')),
    change('Start the next version', swap('pom.xml', '0.7.0', '0.8.0')),
    change('Greet guests', member(main('Guest'), method('String greet(String name)', 'return "Welcome, " + name;'))),
    change('Add a deposit', member(main('Rates'), method('int deposit(int price)', 'return price / 5;'))),
    change('Cover winter', member(tests('Rates'), test('chargesLessInJanuary', '80', 'Rates.night(1)'))),
    change(
      'Cover foreign numbers',
      member(tests('Guest'), test('dropsThePlus', '"A 15550100"', 'Guest.contact("A", "+1 555 0100")')),
    ),
    change(
      'Know the closed month',
      member(main('Season'), method('boolean isClosed(int month)', 'return month == 11;')),
    ),
    change('Describe the desk', prepend(main('Desk'), '// What the front desk tells guests.')),
    change('Name the floor', member(main('Desk'), method('int floor()', 'return 0;'))),
    change(
      'Add rooms',
      append(main('Room'), type('Room', [], method('int floorOf(int number)', 'return number / 100;'))),
    ),
    change('Add a banner', append('src/main/resources/banner.txt', 'Welcome')),
  ],
};

export const JAVA = [
  {
    name: 'stricter-parser',
    kind: 'dependency',
    faults: [change('Update libraries', swap('pom.xml', '2.1.0', '2.2.0'))],
  },
  {
    name: 'narrow-space',
    kind: 'runner image',
    faults: [change('Tidy the workflow', swap(WORKFLOW, 'ubuntu-latest', 'ubuntu-24.04'))],
  },
  { name: 'latest-moved', kind: 'runner image', outside: { latest: 'ubuntu-24.04' } },
  { name: 'mirror-503', kind: 'outage', outside: { host: 503 } },
  {
    name: 'renamed-method',
    kind: 'code',
    once: true,
    faults: [change('Use the brochure’s words', swap(main('Season'), 'isHigh', 'isPeak'))],
  },
  {
    name: 'short-summer',
    kind: 'one branch',
    faults: [change('Use half-open ranges', swap(main('Season'), '<= 8', '< 8'))],
  },
  {
    name: 'driver-warning',
    kind: 'warning',
    setup: [
      append(
        main('Audit'),
        type(
          'Audit',
          [],
          method(
            'void start()',
            'try {\n      Class.forName("org.example.AuditDriver");\n    } catch (ClassNotFoundException e) {\n      e.printStackTrace();\n    }',
          ),
        ),
      ),
      member(tests('Desk'), '  @Test\n  public void startsTheAudit() {\n    Audit.start();\n  }\n'),
    ],
    decoys: [change('Name the driver', member(main('Audit'), method('String driver()', 'return "AuditDriver";')))],
    faults: [change('Reward longer visits', swap(main('Rates'), '* nights;', '* nights - 5 * (nights - 1);'))],
  },
].map((incident) => ({ ...incident, project: HOTEL }));
