import { UsageError } from '../errors.ts';

export type RefusalCode =
  | 'invalid_value'
  | 'missing_required_parameter'
  | 'unsupported_parameter'
  | 'context_length_exceeded'
  | 'model_not_found'
  | 'queue_full';

/** A request that will not be served, and the parameter that is at fault. */
export class Refusal extends UsageError {
  constructor(
    readonly param: string | null,
    message: string,
    readonly code: RefusalCode = 'invalid_value',
  ) {
    super(message);
  }
}

/** A worker's failure keeps only its message, so a refusal comes back as a result. */
export type OrRefusal<T> = { readonly value: T } | { readonly refusal: Pick<Refusal, 'param' | 'message' | 'code'> };

export async function packRefusal<T>(work: Promise<T>): Promise<OrRefusal<T>> {
  try {
    return { value: await work };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { refusal: { param: error.param, message: error.message, code: error.code } };
  }
}

export function unpackRefusal<T>(result: OrRefusal<T>): T {
  if ('value' in result) return result.value;
  throw new Refusal(result.refusal.param, result.refusal.message, result.refusal.code);
}

export const tooLong = (param: string, length: string, window: number): Refusal =>
  new Refusal(
    param,
    `This model's maximum context length is ${window} tokens, and ${param} has ${length}; shorten it.`,
    'context_length_exceeded',
  );
