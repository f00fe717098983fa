import type { Api, Goal, InputOf, Overview } from '../../electron/api/contract.ts';
import { DataSource } from '../data/data-source.svelte.ts';
import { Launch } from '../runs/launch.svelte.ts';
import { api } from '../shared/connection.ts';
import { lab } from '../shared/lab.svelte.ts';
import { candidatesIn } from './candidates.ts';
import { suggestInstruction } from './goals.ts';
import { settingsFor, type Preset } from './presets.ts';

export const STEPS = ['Goal', 'Data', 'Model', 'Review', 'Train', 'Result'] as const;
export type Step = (typeof STEPS)[number];

export type Draft = InputOf<Api['runs']['train']>;

const SAMPLES_SHOWN = 3;

/** A fine-tune in the making. It keeps its place while the user looks at other screens. */
class Wizard {
  step = $state<Step>('Goal');
  #goal = $state<Goal>('categories');
  readonly source = new DataSource();
  /** Undefined until the user writes one. */
  ownInstruction = $state<string>();
  modelKey = $state<string>();
  preset = $state<Preset>('balanced');
  overrides = $state<Partial<Draft>>({});
  run = $state<string>();
  readonly launch = new Launch();

  readonly instruction = $derived.by(() => {
    const report = this.source.check.result;
    return this.ownInstruction ?? (report ? suggestInstruction(this.goal, report) : '');
  });

  readonly model = $derived.by(() => {
    const candidates = lab.library ? candidatesIn(lab.library) : [];
    const keyed = (key?: string) => candidates.find((candidate) => candidate.key === key);
    return keyed(this.modelKey) ?? keyed(lab.library?.catalogue.recommended);
  });

  /** What the preset says, before the user's own settings. */
  readonly suggested = $derived.by((): Partial<Draft> => {
    const { rank, ...settings } = settingsFor(
      this.preset,
      this.source.check.result?.usable ?? 0,
      this.model?.parameters ?? 1e9,
    );
    return { ...settings, ...(!this.model?.hasAdapter && { rank }) };
  });

  readonly recipe = $derived.by((): Draft | undefined => {
    const { source, model, goal, instruction } = this;
    if (!source.request || !source.check.result?.usable || !model) return undefined;
    const kind = source.isText
      ? ({ method: 'cpt' } as const)
      : {
          goal,
          heldOut: source.heldOut,
          heldOutSheet: source.heldOutSheet,
          system: instruction.trim() || undefined,
          samples: SAMPLES_SHOWN,
        };
    return { model: model.value, ...source.request, ...kind, ...this.suggested, ...this.overrides };
  });

  get goal(): Goal {
    return this.#goal;
  }

  set goal(goal: Goal) {
    [this.#goal, this.source.asFields] = [goal, goal === 'fields'];
    void this.source.recheck();
  }

  /** The last step that the choices so far allow. */
  get furthest(): Step {
    if (!this.recipe) return 'Data';
    return this.model?.downloadBytes ? 'Model' : 'Review';
  }

  restart(): void {
    this.launch.reset();
    this.source.close();
    [this.step, this.preset, this.overrides] = ['Goal', 'balanced', {}];
    this.run = this.ownInstruction = undefined;
  }

  async open(file: string): Promise<void> {
    if (this.run) this.restart();
    [this.ownInstruction, this.overrides] = [undefined, {}];
    // Someone who drops a file first has yet to say what it is for.
    if (this.step !== 'Goal') this.step = 'Data';
    await this.source.open(file);
  }

  async openSample({ data, heldOut, system }: Overview['samples'][Goal]): Promise<void> {
    await this.open(data);
    this.ownInstruction = system;
    if (heldOut) await this.source.holdOut(heldOut);
  }

  async start(): Promise<void> {
    const recipe = $state.snapshot(this.recipe);
    const run = recipe && (await this.launch.begin((call) => api.runs.train(recipe, call)));
    if (run) [this.run, this.step] = [run, 'Train'];
  }
}

export const wizard = new Wizard();
