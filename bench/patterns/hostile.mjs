// A pattern is slow on text that it can match in many ways, or begin to match at many places, and that then fails.
// So this draws strings that it matches, repeats a stretch of each, and spoils the end.
import { parseRegExpLiteral, visitRegExpAST } from '@eslint-community/regexpp';
import { seeded } from '../incidents/random.mjs';

const ALPHABET = [...'aA0 \t\n/.-_:=,"\'(<['];
const PRINTABLE = Array.from({ length: 95 }, (_, at) => String.fromCharCode(32 + at));
const ENDS = ['\0', '\u2028!', ' x'];
const [DRAWS, MOST_STRETCHES] = [40, 3000];

/** The pieces of a match, and the index of each at which a loop with no bound begins. */
function draw(root, flags, own, random) {
  const [pieces, loops] = [[], [0]];
  const pick = (list) => list[Math.floor(random() * list.length)];
  // Loops that overlap show it when they all take the same character.
  const favourite = pick(random() < 0.5 ? ALPHABET : own) ?? 'a';
  const visit = (node) => {
    if (node.type === 'Assertion' && (node.negate || !node.alternatives || random() < 0.5)) return;
    if (node.alternatives) pick(node.alternatives).elements.forEach(visit);
    else if (node.type === 'Quantifier') {
      if (node.max === Infinity) loops.push(pieces.length);
      for (let left = Math.min(node.min, 64) || Number(random() < 0.7); left > 0; left--) visit(node.element);
    } else if (node.type === 'Character') pieces.push(String.fromCodePoint(node.value));
    else if (node.type !== 'Backreference') {
      node.test ??= new RegExp(node.raw, flags.replace(/[gy]/g, ''));
      node.fitting ??= [[...ALPHABET, ...own], PRINTABLE]
        .map((chars) => chars.filter((char) => node.test.test(char)))
        .find((chars) => chars.length > 0) ?? [''];
      pieces.push(node.test.test(favourite) && random() < 0.8 ? favourite : pick(node.fitting));
    }
  };
  visit(root);
  return { pieces, loops };
}

/** Recipes for hostile lines. There are none for a pattern whose loops all have bounds, since that is linear. */
export function hostileRecipes(pattern) {
  const random = seeded(pattern.source).fraction;
  const tree = parseRegExpLiteral(pattern);
  const own = new Set();
  let hasLoop = false;
  visitRegExpAST(tree, {
    onCharacterEnter: ({ value }) => own.add(String.fromCodePoint(value)),
    onQuantifierEnter({ max }) {
      hasLoop ||= max === Infinity;
    },
  });
  const stretches = new Map();
  for (let left = hasLoop ? DRAWS + pattern.source.length : 0; left > 0; left--) {
    const { pieces, loops } = draw(tree.pattern, pattern.flags, [...own], random);
    for (const from of loops)
      for (let to = from + 1; to <= pieces.length; to++) {
        const [start, repeated] = [pieces.slice(0, from).join(''), pieces.slice(from, to).join('')];
        const isWorthTrying =
          to === from + 1 || loops.includes(to - 1) || loops.includes(to) || to >= pieces.length - 1;
        if (!repeated || !isWorthTrying || stretches.size >= MOST_STRETCHES) continue;
        stretches.set(`${start}\0${repeated}`, { start, repeated });
        if (from === 0) stretches.set(`\0${repeated} `, { start, repeated: `${repeated} ` });
      }
  }
  return [...stretches.values()].flatMap((stretch) => ENDS.map((end) => ({ ...stretch, end })));
}

export const lineOf = ({ start, repeated, end }, length) =>
  start + repeated.repeat(Math.ceil(length / repeated.length)) + end;
