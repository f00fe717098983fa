// A JSON Schema as a grammar. Whatever the grammar allows, the schema does; the grammar also fixes the order of keys.
import { z } from 'zod';
import { Refusal } from '../refusal.ts';
import { numberRule } from './numbers.ts';
import { FORMAT_LENGTHS, FORMATS, patternRule } from './pattern.ts';
import { anyOf, Inexpressible, literal, type Rules } from './rules.ts';
import { BEYOND_GRAMMAR, both, hasType, SchemaNode, typesOf, type Type } from './schema-node.ts';

const LIMITS = { nodes: 10_000, depth: 64, characters: 1e6 };

const Keywords = z.record(z.string(), z.unknown());

interface Source {
  readonly schema: unknown;
  /** Where it stands in the request. */
  readonly param: string;
  /** Otherwise a keyword that cannot be enforced is left to the model. */
  readonly strict: boolean;
}

class Compiler {
  readonly #references = new Map<string, string>();
  #nodes = 0;
  #depth = 0;

  constructor(
    private readonly rules: Rules,
    private readonly source: Source,
  ) {}

  /** `at` is a JSON pointer, for messages. */
  rule(schema: unknown, at: string): string {
    return this.#ofNode(this.#read(schema, at), at);
  }

  #refuse(at: string, fault: string): Refusal {
    return new Refusal(this.source.param, `${this.source.param} at ${at}: ${fault}.`);
  }

  #enforce<T>(keyword: string, at: string, make: () => T, otherwise: T): T {
    try {
      return make();
    } catch (error) {
      if (!(error instanceof Inexpressible)) throw error;
      if (!this.source.strict) return otherwise;
      throw this.#refuse(
        at,
        `"${keyword}" cannot be enforced, since ${error.message}; simplify it, or give "strict": false`,
      );
    }
  }

  #read(schema: unknown, at: string): SchemaNode {
    if (schema === true || schema === undefined) return {};
    const keywords = Keywords.safeParse(schema).data;
    if (!keywords) throw this.#refuse(at, 'a schema must be an object');
    const beyond = BEYOND_GRAMMAR.find((key) => key in keywords && (key === 'not' || keywords[key] !== false));
    if (beyond && this.source.strict)
      throw this.#refuse(at, `"${beyond}" cannot be enforced; give "strict": false, and check it in the reply`);
    // Draft 7 wrote a tuple as a list of items.
    const tuple = Array.isArray(keywords.items) && { prefixItems: keywords.items, items: false };
    const { data, error } = SchemaNode.safeParse({ ...keywords, ...tuple });
    if (data) return data;
    if (!this.source.strict) return {};
    throw this.#refuse(at, `"${String(error.issues[0]?.path[0])}" has a value that JSON Schema does not allow`);
  }

  #ofNode(node: SchemaNode, at: string): string {
    if (++this.#nodes > LIMITS.nodes || this.#depth >= LIMITS.depth || this.rules.size > LIMITS.characters)
      throw this.#refuse(at.slice(0, 200), 'the schema is too large or too deep; simplify it');
    this.#depth++;
    const rule = this.#composed(node, at);
    this.#depth--;
    return rule;
  }

  #composed({ $ref, allOf, anyOf: some, oneOf, ...own }: SchemaNode, at: string): string {
    const joined = (keyword: string, base: SchemaNode, part: SchemaNode): SchemaNode =>
      this.#enforce(keyword, at, () => both(base, part), { ...base, ...part });
    const rest = { ...own, ...(allOf && { allOf }), ...(some && { anyOf: some }), ...(oneOf && { oneOf }) };
    if ($ref !== undefined) {
      if (Object.keys(rest).length === 0) return this.#reference($ref, at);
      return this.#ofNode(joined('$ref', rest, this.#read(this.#target($ref, at), $ref)), at);
    }
    if (allOf) {
      delete rest.allOf;
      const parts = allOf.map((part, index) => this.#inlined(part, `${at}/allOf/${index}`));
      return this.#ofNode(
        parts.reduce((all, part) => joined('allOf', all, part), rest),
        at,
      );
    }
    const [keyword, branches] = some ? ['anyOf', some] : ['oneOf', oneOf];
    if (!branches) return this.#simple(own, at);
    const shared = some && oneOf ? { ...own, oneOf } : own;
    const options = branches.map((branch, index) => {
      const place = `${at}/${keyword}/${index}`;
      return this.#ofNode(joined(keyword, shared, this.#read(branch, place)), place);
    });
    return this.rules.add(anyOf(options));
  }

  /** Two references cannot be merged, but what they refer to can. */
  #inlined(schema: unknown, at: string): SchemaNode {
    const node = this.#read(schema, at);
    const isReference = node.$ref !== undefined && Object.keys(node).length === 1;
    return isReference ? this.#read(this.#target(node.$ref ?? '', at), at) : node;
  }

  #target(reference: string, at: string): unknown {
    const [start, ...steps] = reference.split('/').map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
    let target = start === '#' ? this.source.schema : undefined;
    for (const step of steps) target = Object.getOwnPropertyDescriptor(target ?? {}, step)?.value;
    if (target === undefined) throw this.#refuse(at, `"$ref" points to ${reference}, which is not in this schema`);
    return target;
  }

  #reference(reference: string, at: string): string {
    const known = this.#references.get(reference);
    if (known) return known;
    const name = this.rules.reserve();
    this.#references.set(reference, name);
    return this.rules.define(name, this.rule(this.#target(reference, at), reference));
  }

  #simple(node: SchemaNode, at: string): string {
    const values = 'const' in node ? [node.const] : node.enum;
    const options = values
      ? values.filter((value) => !node.type || hasType(value, node.type)).map((value) => literal(JSON.stringify(value)))
      : (typesOf(node)?.map((type) => this.#ofType(type, node, at)) ?? ['value']);
    if (options.length === 0) throw this.#refuse(at, 'no value has both its type and the rest of it; correct the type');
    return this.rules.add(anyOf(options));
  }

  #ofType(type: Type, node: SchemaNode, at: string): string {
    if (type === 'object') return this.#object(node, at);
    if (type === 'array') return this.#enforce('minItems', at, () => this.#array(node, at), 'array');
    if (type === 'string') return `"\\"" ${this.#characters(node, at)} "\\""`;
    if (type === 'boolean' || type === 'null') return type;
    return this.#enforce('minimum', at, () => numberRule(this.rules, type, node), type);
  }

  #characters({ pattern, format, minLength = 0, maxLength }: SchemaNode, at: string): string {
    const { rules } = this;
    const free = this.#enforce('minLength', at, () => rules.repeat('character', minLength, maxLength), 'character*');
    const shaped = (expression: string | undefined) => (): string => {
      if (expression === undefined) throw new Inexpressible(`only ${[...FORMATS.keys()].join(', ')} are known`);
      const { least, most } = expression === pattern ? { least: 0, most: Infinity } : FORMAT_LENGTHS;
      if (minLength > least || (maxLength ?? Infinity) < most)
        throw new Inexpressible('a length is demanded beside it');
      return patternRule(rules, expression);
    };
    if (pattern === undefined) return format ? this.#enforce('format', at, shaped(FORMATS.get(format)), free) : free;
    // Zod gives an address both its format and a pattern with look-aheads, which says the same.
    const sameAsFormat = format === 'email' && pattern.includes('(?!');
    return this.#enforce('pattern', at, shaped(sameAsFormat ? FORMATS.get(format) : pattern), free);
  }

  #array({ prefixItems = [], items, minItems = 0, maxItems = Infinity }: SchemaNode, at: string): string {
    const most = items === false ? Math.min(maxItems, prefixItems.length) : maxItems;
    if (minItems > most) throw new Inexpressible('it is above the most items');
    const item = items === false ? '' : this.rule(items, `${at}/items`);
    const fixed = prefixItems.slice(0, most).map((schema, index) => this.rule(schema, `${at}/prefixItems/${index}`));
    if (most === 0) return '"[]"';
    const first = fixed.length > 0 ? fixed : [item];
    const further = this.rules.repeat(`comma ${item}`, Math.max(0, minItems - first.length), most - first.length);
    return `"[" space (${first.join(' comma ')} ${further} space)${minItems > 0 ? '' : '?'} "]"`;
  }

  #object({ properties, required = [], additionalProperties, propertyNames }: SchemaNode, at: string): string {
    const { rules } = this;
    const other = (): string => this.rule(additionalProperties, `${at}/additionalProperties`);
    const listed = new Map(Object.entries(properties ?? {}).filter(([, schema]) => schema !== false));
    const names = [...new Set([...listed.keys(), ...required])];
    if (names.length === 0) {
      if (additionalProperties === false || (properties && additionalProperties === undefined)) return '"{}"';
      const key = this.rule({ allOf: [{ type: 'string' }, propertyNames ?? true] }, `${at}/propertyNames`);
      const member = rules.add(`${key} ":" " "? ${other()}`);
      return `"{" space (${member} (comma ${member})* space)? "}"`;
    }
    // From each key on: the members when none has been written yet, and when one has.
    let [opening, following] = ['""', '""'];
    const needed = new Set(required);
    for (const name of names.reverse()) {
      const value = listed.has(name) ? this.rule(listed.get(name), `${at}/properties/${name}`) : other();
      const member = rules.add(`${literal(`${JSON.stringify(name)}:`)} " "? ${value}`);
      opening = rules.add(`${member} ${following} space${needed.has(name) ? '' : ` | ${opening}`}`);
      following = rules.add(`(comma ${member})${needed.has(name) ? '' : '?'} ${following}`);
    }
    return `"{" space ${opening} "}"`;
  }
}

/** Adds the schema's rules, and gives the name of the one for its whole value. */
export const schemaRule = (rules: Rules, source: Source): string =>
  new Compiler(rules, source).rule(source.schema, '#');
