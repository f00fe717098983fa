// A grammar in llama.cpp's GBNF, built a rule at a time.

/** The schema is sound, but no grammar of ours can hold a reply to this part of it. */
export class Inexpressible extends Error {}

/** llama.cpp refuses to count much further in one rule. */
const MOST_REPEATS = 500;
const LONGEST_COUNTED = 50_000;

export const literal = (text: string): string => JSON.stringify(text);

export const anyOf = (options: readonly string[]): string => `(${options.join(' | ')})`;

/** Any JSON. White space and digits are bounded, or a weak model would write them for ever. */
const JSON_RULES = String.raw`space ::= (" " | "\n" [ \t]{0,20})?
comma ::= "," space
character ::= [^"\\\x00-\x1F] | "\\" (["\\/bfnrt] | "u" [0-9a-cA-CefEF] [0-9a-fA-F]{3})
string ::= "\"" character* "\""
integer ::= "0" | "-"? [1-9] [0-9]{0,14}
number ::= "-"? ("0" | [1-9] [0-9]{0,14}) ("." [0-9]{1,15})? ([eE] [-+]? [0-9]{1,2})?
boolean ::= "true" | "false"
null ::= "null"
member ::= string ":" " "? value
object ::= "{" space (member (comma member)* space)? "}"
array ::= "[" space (value (comma value)* space)? "]"
value ::= object | array | string | number | boolean | null`;

export class Rules {
  readonly #lines = [JSON_RULES];
  readonly #names = new Map<string, string>();
  #count = 0;
  /** In characters. */
  size = 0;

  /** A name for a rule that may refer to itself. */
  reserve(): string {
    return `r${this.#count++}`;
  }

  define(name: string, body: string): string {
    this.#lines.push(`${name} ::= ${body}`);
    this.size += body.length;
    return name;
  }

  /** The name of the rule with this body. */
  add(body: string): string {
    const name = this.#names.get(body) ?? this.define(this.reserve(), body);
    this.#names.set(body, name);
    return name;
  }

  repeat(body: string, least: number, most = Infinity): string {
    if (least > most) throw new Inexpressible('its least is above its most');
    if (least > MOST_REPEATS) throw new Inexpressible(`at most ${MOST_REPEATS} can be demanded`);
    if (most === 0) return '""';
    const item = this.add(body);
    if (most === Infinity) return this.add(`${item}{${least},}`);
    if (most <= MOST_REPEATS) return this.add(`${item}{${least},${most}}`);
    const further = this.repeat(body, 0, Math.min(most, LONGEST_COUNTED) - MOST_REPEATS);
    const [full, short] = [this.repeat(body, MOST_REPEATS, MOST_REPEATS), this.repeat(body, least, MOST_REPEATS)];
    return this.add(`${short} | ${full} ${further}`);
  }

  toString(): string {
    return this.#lines.join('\n');
  }
}
