// The grammar of a whole answer: JSON, tool calls, or either.
import { AFTER_NAME, BEFORE_NAME, CALL_CLOSE, CALL_OPEN } from '../call-reader.ts';
import { FREE_FORM, type AnswerForm } from '../completion.ts';
import { anyOf, literal, Rules } from './rules.ts';
import { schemaRule } from './schema.ts';

export interface CallableTool {
  readonly name: string;
  readonly parameters: object | undefined;
  readonly strict: boolean;
  /** Where its parameters stand in the request. */
  readonly param: string;
}

interface Demands {
  readonly json?: { readonly schema: object; readonly param: string; readonly strict?: boolean };
  readonly tools: readonly CallableTool[];
  readonly mustCall: boolean;
  readonly severalCalls: boolean;
}

const OPENING = literal(`${CALL_OPEN}\n${BEFORE_NAME}`);

/** A schema that says nothing would let the arguments be any value. */
const asObject = (parameters: object = { properties: {} }): object =>
  '$ref' in parameters ? parameters : { type: 'object', ...parameters };

export function answerForm({ json, tools, mustCall, severalCalls }: Demands): AnswerForm {
  if (!json && tools.length === 0) return FREE_FORM;
  const rules = new Rules();
  if (json) rules.define('json', schemaRule(rules, { ...json, strict: json.strict ?? true }));
  if (tools.length > 0) {
    const calls = tools.map(
      ({ name, parameters, ...source }) =>
        `${literal(name + AFTER_NAME)} ${schemaRule(rules, { ...source, schema: asObject(parameters) })}`,
    );
    rules.define('call', `${anyOf(calls)} ${literal(`}\n${CALL_CLOSE}`)}`);
    rules.define('more', severalCalls ? `("\\n" ${OPENING} call)*` : '""');
  }
  const calls = tools.length === 0 ? 'never' : mustCall ? 'must' : 'may';
  return { calls, isJson: !!json, rules: rules.toString() };
}

/** Nothing, if the answer begins with free words. Line breaks may follow the reasoning. */
export function grammarFromStart({ calls, isJson, rules }: AnswerForm): string | undefined {
  if (!isJson && calls !== 'must') return undefined;
  const options = [isJson && calls !== 'must' && 'json', calls !== 'never' && `${OPENING} call more`];
  return `root ::= "\\n"{0,2} ${anyOf(options.filter((option) => option !== false))}\n${rules}`;
}

/** For a model that has opened a call by itself, and written `begun` of it. */
export const grammarAfterOpening = ({ rules }: AnswerForm, begun: string): string =>
  `root ::= ${begun ? '' : '"\\n"? '}${literal(BEFORE_NAME.slice(begun.length))} call more\n${rules}`;
