import { ORPCError, ValidationError } from '@orpc/server';
import { describeFailure, isAbort, UsageError } from '../lab/errors.ts';
import { describeIssues, kebabCase } from '../lab/settings.ts';

/** oRPC hides the message of any other kind of error from its callers. */
export function toApiError(error: unknown): ORPCError<string, unknown> {
  if (error instanceof ORPCError && error.code === 'BAD_REQUEST' && error.cause instanceof ValidationError) {
    const message = describeIssues(error.cause.issues, error.cause.data, (key) => `--${kebabCase(key)}`);
    return new ORPCError('BAD_REQUEST', { message });
  }
  if (error instanceof ORPCError) return error as ORPCError<string, unknown>;
  if (error instanceof UsageError) return new ORPCError('BAD_REQUEST', { message: error.message });
  return new ORPCError('FAILED', {
    status: 422,
    message: isAbort(error) ? 'Stopped before the end.' : describeFailure(error),
  });
}

export const isUsageFailure = (error: unknown): boolean => toApiError(error).code === 'BAD_REQUEST';
