import { z } from 'zod';
import { id, text } from './fields.ts';
import type { Provider } from './provider.ts';

export const commentFields = z.object({ id, body: text });

/** The comments of one pull or merge request. */
export interface Thread<Comment> {
  pages: AsyncIterable<Comment[]>;
  isOurs(comment: Comment): Promise<boolean>;
  add(body: string): Promise<void>;
  edit(id: string, body: string): Promise<void>;
}

/** Both providers tidy white space as they save. */
const tidied = (body: string): string => body.replaceAll('\r', '').trim();

export async function putComment<Comment extends z.output<typeof commentFields>>(
  thread: Thread<Comment>,
  { marker, body, mayAdd }: Parameters<Provider['comment']>[1],
): Promise<void> {
  const marked = body.startsWith(marker) ? body : `${marker}\n${body}`;
  for await (const page of thread.pages) {
    for (const comment of page) {
      // Anyone can paste the marker.
      if (!comment.body.startsWith(marker) || !(await thread.isOurs(comment))) continue;
      if (tidied(comment.body) !== tidied(marked)) await thread.edit(comment.id, marked);
      return;
    }
  }
  if (mayAdd) await thread.add(marked);
}
