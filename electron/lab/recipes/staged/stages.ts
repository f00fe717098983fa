// Reads one stage: its kind and name, its settings, and the ways in which it is scored.
import { isRecord } from '../../datasets/raw-rows.ts';
import { listed, quoted } from '../../wording.ts';
import { NAME, NAME_RULE, Reference, type Inputs } from './inputs.ts';
import { KINDS } from './kinds/kinds.ts';
import { KIND_NAMES, type KindName } from './request.ts';
import { Fault, type Settings, type Trail } from './source.ts';
import { inRequestForm } from './task-settings.ts';
import { roleAt, usesOf, type Task } from './uses.ts';

const MOST_SCORES = 8;

export interface Heading {
  readonly name: string;
  readonly kind: KindName;
}

/** One call of a command. */
export interface StageTask extends Task {
  readonly kind: KindName;
  /** To its settings, from the stage. */
  readonly trail: Trail;
  /** For a score, its name. */
  readonly score?: string;
}

export interface Stage extends Heading {
  readonly optional: boolean;
  /** Its own work if it has any, and then its scores. */
  readonly tasks: readonly StageTask[];
}

const makesRows = (kind: KindName): boolean => KINDS[kind].outputs.rows !== undefined;

export function headingOf(written: Settings, earlier: readonly Heading[], inputs: Inputs): Heading {
  const [kind, second] = KIND_NAMES.filter((one) => one in written);
  if (!kind) throw new Fault([], `The stage has no kind; begin it as in "- train: NAME", with ${listed(KIND_NAMES)}.`);
  if (second) throw new Fault([second], `One stage is both ${kind} and ${second}; begin each with its own "-".`);
  const name = written[kind] ?? kind;
  if (typeof name !== 'string' || !NAME.test(name))
    throw new Fault([kind], `After "${kind}:" comes the stage's name, and its settings go below; ${NAME_RULE}.`);
  if (inputs.values.has(name) || earlier.some((stage) => stage.name === name))
    throw new Fault([kind], `${quoted(name)} names an input or another stage already; choose another name.`);
  return { name, kind };
}

/** With the output that a bare name stands for written in. */
function settled(reference: Reference, trail: Trail, own: Heading, all: readonly Heading[]): Reference {
  const refuse = (fault: string): Fault => new Fault(trail, `${reference.toJSON()} ${fault}.`);
  const [source, earlier] = [all.find(({ name }) => name === reference.stage), all.slice(0, all.indexOf(own))];
  if (!source) {
    const names =
      earlier.length > 0
        ? ` (before it come ${listed(
            earlier.map(({ name }) => name),
            20,
          )})`
        : '';
    throw refuse(`is neither an input nor a stage${names}; correct it, or write $$ for a plain $`);
  }
  if (!earlier.includes(source)) throw refuse('is not made yet at this stage; name a stage above this one');
  const { outputs } = KINDS[source.kind];
  const [first] = Object.keys(outputs);
  if (first === undefined) throw refuse(`has no output, as no ${source.kind} stage has; name the stage that it reads`);
  const { output = first } = reference;
  if (!Object.hasOwn(outputs, output)) throw refuse(`is no output; choose one of ${listed(Object.keys(outputs))}`);
  const role = roleAt(trail);
  if (role !== 'rows' && role !== 'speaker')
    throw refuse('is an output, which this setting cannot take; write a value');
  if (role === 'rows' && outputs[output] !== 'rows')
    throw refuse('is a model, where rows are needed; name a data stage');
  if (role !== 'rows' && outputs[output] === 'rows')
    throw refuse('is rows, where a model is needed; name a train or merge stage');
  return new Reference(source.name, output);
}

function waysOf(scores: unknown, kind: KindName): [string, Settings][] {
  if (scores === undefined) return [];
  if (kind !== 'eval' && !KINDS[kind].outputs.model)
    throw new Fault(
      ['scores'],
      `A ${kind} stage makes no model to score; move "scores" to a train, merge or eval stage.`,
    );
  const entries = isRecord(scores) ? Object.entries(scores) : [];
  const ways = entries.flatMap(([name, way]): [string, Settings][] => (isRecord(way) ? [[name, way]] : []));
  if (ways.length === 0 || ways.length < entries.length || ways.length > MOST_SCORES)
    throw new Fault(['scores'], `"scores" names up to ${MOST_SCORES} ways; write each as in "test: {data: test.csv}".`);
  return ways;
}

export function readStageOf(written: Settings, heading: Heading, all: readonly Heading[], inputs: Inputs): Stage {
  const { name, kind } = heading;
  const given = Object.fromEntries(Object.entries(written).filter(([key]) => key !== kind));
  const filled = inputs.fill(given, [], (reference, trail) => settled(reference, trail, heading, all));
  const { optional = false, scores, ...rest } = isRecord(filled) ? filled : {};
  if (typeof optional !== 'boolean' || (optional && !makesRows(kind)))
    throw new Fault(['optional'], '"optional: true" is for a stage that makes rows; correct or remove it.');
  const settings = inRequestForm(rest, kind === 'filter' ? ['data'] : []);
  const shared = kind === 'eval' ? settings : { model: new Reference(name, 'model') };
  const scorings = waysOf(scores, kind).map(([score, way]): StageTask => ({
    ...{ kind: 'eval', score, trail: ['scores', score] },
    settings: { ...shared, ...inRequestForm(way) },
  }));
  const own: StageTask = { kind, settings, needsWeights: KINDS[kind].needsWeights, trail: [] };
  if (kind !== 'eval') return { name, kind, optional, tasks: [own, ...scorings] };
  return { name, kind, optional, tasks: scorings.length > 0 ? scorings : [{ ...own, score: 'score' }] };
}

/** The stages whose outputs these tasks read. */
export const sourcesOf = (tasks: readonly Task[]): string[] => [
  ...new Set(tasks.flatMap(usesOf).flatMap(({ value }) => (value instanceof Reference ? [value.stage] : []))),
];
