// One level of a JSON Schema: the keywords that bind a value.
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { Inexpressible } from './rules.ts';

const Type = z.enum(['object', 'array', 'string', 'number', 'integer', 'boolean', 'null']);
export type Type = z.infer<typeof Type>;

const count = z.number().int().min(0);
const schemas = z.array(z.unknown()).min(1);

export const SchemaNode = z
  .object({
    type: z.union([Type.transform((type) => [type]), z.array(Type).min(1)]),
    $ref: z.string(),
    ...{ anyOf: schemas, oneOf: schemas, allOf: schemas, enum: schemas, const: z.unknown() },
    properties: z.record(z.string(), z.unknown()),
    required: z.array(z.string()),
    ...{ additionalProperties: z.unknown(), propertyNames: z.unknown() },
    ...{ items: z.unknown(), prefixItems: z.array(z.unknown()), minItems: count, maxItems: count },
    ...{ pattern: z.string(), format: z.string(), minLength: count, maxLength: count },
    ...{ minimum: z.number(), maximum: z.number(), exclusiveMinimum: z.number(), exclusiveMaximum: z.number() },
  })
  .partial();
export type SchemaNode = z.infer<typeof SchemaNode>;

/** They bind a value too, in ways that a grammar cannot follow. Any other keyword only describes. */
export const BEYOND_GRAMMAR = [
  ...['not', 'if', 'multipleOf', 'uniqueItems', 'contains', 'minProperties', 'maxProperties', 'patternProperties'],
  ...['dependentRequired', 'dependentSchemas', 'dependencies', 'unevaluatedItems', '$dynamicRef'],
];

const takesIn = (types: readonly Type[], type: Type): boolean =>
  types.includes(type) || (type === 'integer' && types.includes('number'));

/** A node that demands what both do. */
export function both(one: SchemaNode, other: SchemaNode): SchemaNode {
  const merged = { ...one, ...other };
  const clashes = (a: Record<string, unknown>, b: Record<string, unknown>): string[] =>
    Object.keys(a).filter((key) => Object.hasOwn(b, key) && !isDeepStrictEqual(a[key], b[key]));
  for (const key of clashes(one, other)) {
    const [ours = [], theirs = []] = [one.type, other.type];
    if (key === 'type') {
      merged.type = Type.options.filter((type) => takesIn(ours, type) && takesIn(theirs, type));
    } else if (key === 'required') merged.required = [...(one.required ?? []), ...(other.required ?? [])];
    else if (key === 'properties') {
      const [first = {}, second = {}] = [one.properties, other.properties];
      const shared = clashes(first, second).map((name) => [name, { allOf: [first[name], second[name]] }] as const);
      merged.properties = { ...first, ...second, ...Object.fromEntries(shared) };
    } else throw new Inexpressible(`its parts each have their own "${key}"`);
  }
  return merged;
}

export function hasType(value: unknown, types: readonly Type[]): boolean {
  if (value === null || Array.isArray(value)) return types.includes(value ? 'array' : 'null');
  return takesIn(types, Number.isInteger(value) ? 'integer' : Type.parse(typeof value));
}

/** Without `type`, the one that its keywords speak of. Nothing, if they leave the value free. */
export function typesOf(node: SchemaNode): Type[] | undefined {
  const has = (keywords: RegExp): boolean => Object.keys(node).some((key) => keywords.test(key));
  if (node.type) return node.type;
  if (has(/propert|required/i)) return ['object'];
  if (has(/items/i)) return ['array'];
  if (has(/pattern|format|length/i)) return ['string'];
  return has(/imum/) ? ['number'] : undefined;
}
