import type { Conversation } from '../chat/messages.ts';

/** The last user's turn, without its document where the row held that apart. A judge must not see the document. */
export const questionOf = ({ messages, question }: Conversation & { readonly question?: string }): string =>
  question ?? messages.findLast(({ role }) => role === 'user')?.content ?? '';

/** The document of a row that held it apart from its question. */
export const contextOf = ({ messages, question }: Conversation & { readonly question?: string }): string | undefined =>
  question &&
  messages
    .findLast(({ role }) => role === 'user')
    ?.content.slice(0, -question.length)
    .trimEnd();
