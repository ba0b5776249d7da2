/** A pattern for just this text, in JavaScript and in RE2. */
export const literalPattern = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
