import type { Rule } from '../invocation.ts';
import { BUILDERS } from './builders.ts';
import { BUILTINS } from './builtins.ts';
import { CLOUD } from './cloud.ts';
import { CONTAINERS } from './containers.ts';
import { DATABASES } from './databases.ts';
import { FILES } from './files.ts';
import { FIND } from './find.ts';
import { FORGES } from './forges.ts';
import { GIT } from './git.ts';
import { INTERPRETERS } from './interpreters.ts';
import { MACHINE } from './machine.ts';
import { PACKAGES } from './packages.ts';
import { REMOTE } from './remote.ts';
import { SHELLS } from './shells.ts';
import { lookUp } from './table.ts';
import { TEXT } from './text.ts';
import { WRAPPERS } from './wrappers.ts';

/** Also finds `python3.12` under `python`, `mkfs.ext4` under `mkfs`, and `RM`, which macOS would run, under `rm`. */
export function ruleFor(name: string): Rule | undefined {
  const tables = [BUILTINS, TEXT, FILES, FIND, GIT, SHELLS, WRAPPERS, INTERPRETERS, PACKAGES, BUILDERS];
  for (const each of new Set([name, name.toLowerCase(), name.replace(/-?[\d.]{1,20}$|(?<=^mkfs)\..+/, '')])) {
    for (const table of [...tables, FORGES, REMOTE, CLOUD, CONTAINERS, DATABASES, MACHINE]) {
      const rule = lookUp(table, each);
      if (rule) return rule;
    }
  }
  return undefined;
}
