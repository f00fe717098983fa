import { z } from 'zod';

/** The request itself is wrong, as opposed to the files or the machine. */
export class UsageError extends Error {}

/** Trying the same again would end the same way. */
export class FinalError extends Error {}

/** Work that makes rows went as it should, and kept none. */
export class NoRowsError extends Error {}

/** The kinds of failure that keep their meaning from one process to another. */
export const FAILURES = { usage: UsageError, final: FinalError, other: Error };

export const failureKind = (error: unknown): keyof typeof FAILURES =>
  error instanceof UsageError ? 'usage' : error instanceof FinalError ? 'final' : 'other';

const SystemError = z.object({ code: z.string(), path: z.string().optional() });

export const errorCode = (error: unknown): string | undefined => SystemError.safeParse(error).data?.code;

const SYSTEM_FAILURES: Readonly<Record<string, (path: string) => string>> = {
  ENOENT: (path) => `${path} does not exist; check the path.`,
  ENOTDIR: (path) => `${path} lies under a file, not a folder; check the path.`,
  EISDIR: (path) => `${path} is a folder where a file is needed; check the path.`,
  EEXIST: (path) => `${path} is in the way; move it or choose another place.`,
  EACCES: (path) => `${path} may not be read or written; change its permissions or choose another place.`,
  EPERM: (path) => `${path} may not be changed; close the program that has it open, or choose another place.`,
  EROFS: (path) => `${path} is on a read-only disk; choose another place.`,
  ENOSPC: () => 'The disk is full; free some space and try again.',
  EDQUOT: () => 'The disk quota is used up; free some space and try again.',
  EFBIG: () => 'The disk refused a file of this size; use another disk or raise the limit.',
};

/** One plain sentence for a user. */
export function describeFailure(error: unknown): string {
  const system = SystemError.safeParse(error).data;
  const describe = system && SYSTEM_FAILURES[system.code];
  if (describe) return describe(system.path ?? 'A file');
  return error instanceof Error ? error.message : String(error);
}

export const isAbort = (error: unknown): boolean => error instanceof Error && error.name === 'AbortError';

/** Gives `fallback` when the file is not there, and lets other failures through. */
export async function unlessMissing<T, F>(action: Promise<T>, fallback: F): Promise<T | F> {
  try {
    return await action;
  } catch (error) {
    if (['ENOENT', 'ENOTDIR', 'ENAMETOOLONG'].includes(errorCode(error) ?? '')) return fallback;
    throw error;
  }
}
