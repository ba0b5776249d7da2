// A tree maps paths to text, an edit changes a tree in place, and a change is the edits of one commit.

export const change = (subject, ...edits) => ({ subject, edits });

export const swap = (path, from, to) => (tree) => {
  if (!tree[path]?.includes(from)) throw new Error(`${path} lacks ${JSON.stringify(from)}`);
  tree[path] = tree[path].replaceAll(from, () => to);
};

export const append = (path, text) => (tree) => {
  tree[path] = `${tree[path] ?? ''}${text}\n`;
};

export const prepend = (path, text) => (tree) => {
  tree[path] = `${text}\n${tree[path]}`;
};

export function applied(tree, ...changes) {
  const next = { ...tree };
  for (const edit of changes.flatMap(({ edits }) => edits)) edit(next);
  return next;
}
