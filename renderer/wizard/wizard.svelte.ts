import type { Goal, Overview, StrategyName } from '../../electron/api/contract.ts';
import { DataSource } from '../data/data-source.svelte.ts';
import { shelf } from '../documents/shelf.svelte.ts';
import { RewardDraft } from '../rewards/reward-draft.svelte.ts';
import { Trial } from '../rewards/trial.svelte.ts';
import { Launch } from '../runs/launch.svelte.ts';
import { api } from '../shared/connection.ts';
import { lab } from '../shared/lab.svelte.ts';
import { candidatesIn } from './candidates.ts';
import { suggestInstruction, type WizardGoal } from './goals.ts';
import { Planner } from './planner.svelte.ts';
import { replyLengthFor, researchSettingsFor, rlSettingsFor, settingsFor, sftRate, type Preset } from './presets.ts';
import type { Draft, Overrides } from './settings.ts';

const STEPS = ['Goal', 'Data', 'Model', 'Reward', 'Review', 'Train', 'Result'] as const;
export type Step = (typeof STEPS)[number];

const SAMPLES_SHOWN = 3;

/** A fine-tune in the making. It keeps its place while the user looks at other screens. */
class Wizard {
  step = $state<Step>('Goal');
  #goal = $state<WizardGoal>('categories');
  readonly source = new DataSource();
  /** Undefined until the user writes one. */
  ownInstruction = $state<string>();
  modelKey = $state<string>();
  strategy = $state<StrategyName>();
  preset = $state<Preset>('balanced');
  overrides = $state.raw<Overrides>({});
  readonly reward = new RewardDraft(this.source);
  readonly planner = new Planner(this.source);
  readonly trial = new Trial();
  run = $state<string>();
  readonly launch = new Launch();

  /** Plain text has no answers to reward. */
  readonly isRl = $derived(this.#goal === 'reward' && !this.source.isText);
  readonly isResearch = $derived(this.#goal === 'research');
  readonly steps = $derived(STEPS.filter((step) => step !== 'Reward' || this.isRl));

  readonly instruction = $derived.by(() => {
    const [report, goal] = [this.source.check.result, this.#goal];
    return this.ownInstruction ?? (report && goal !== 'research' ? suggestInstruction(goal, report) : '');
  });

  readonly model = $derived.by(() => {
    const candidates = lab.library ? candidatesIn(lab.library) : [];
    const keyed = (key?: string) => candidates.find((candidate) => candidate.key === key);
    return keyed(this.modelKey) ?? keyed(lab.library?.catalogue.recommended);
  });

  /** What the preset says, before the user's own settings. */
  readonly suggested = $derived.by((): Partial<Draft> => {
    const [report, parameters] = [this.source.check.result, this.model?.parameters ?? 1e9];
    const { rank, ...settings } = this.isRl
      ? {
          ...rlSettingsFor(this.preset, parameters),
          maxNewTokens: replyLengthFor(this.reward.shape ?? 'word', report?.answers.meanLength ?? 0),
          ...(this.overrides.sftSteps && { sftLr: sftRate(parameters) }),
        }
      : this.isResearch
        ? researchSettingsFor(this.preset)
        : settingsFor(this.preset, report?.usable ?? 0, parameters);
    return { ...settings, ...(!this.model?.hasAdapter && { rank }) };
  });

  readonly recipe = $derived.by((): Draft | undefined => {
    const { source, model, goal, instruction } = this;
    if (goal === 'research') return model && this.#researcher(model.value);
    if (!source.request || !source.check.result?.usable || !model) return undefined;
    const kind = source.isText
      ? ({ method: 'cpt' } as const)
      : {
          goal,
          heldOut: source.heldOut,
          heldOutSheet: source.heldOutSheet,
          system: instruction.trim() || undefined,
          samples: SAMPLES_SHOWN,
          ...(this.isRl && { reward: this.reward.reward }),
        };
    return { model: model.value, ...source.request, ...kind, ...this.suggested, ...this.overrides };
  });

  /** What the model replied before training, once it has been asked under these settings. */
  readonly sampled = $derived(this.recipe && this.isRl ? this.planner.repliesTo(this.recipe) : undefined);

  get goal(): WizardGoal {
    return this.#goal;
  }

  set goal(goal: WizardGoal) {
    // These kinds of training have settings of their own.
    if (['reward', 'research'].some((own) => (goal === own) !== (this.#goal === own))) this.overrides = {};
    [this.#goal, this.source.asFields] = [goal, goal === 'fields'];
    void this.source.recheck();
  }

  /** The last step that the choices so far allow. */
  get furthest(): Step {
    if (!this.recipe) return 'Data';
    if (this.model?.downloadBytes) return 'Model';
    return this.isRl && !this.reward.reward ? 'Reward' : 'Review';
  }

  /** The step so many after the present one. */
  stepAt(offset: number): Step | undefined {
    return this.steps[this.steps.indexOf(this.step) + offset];
  }

  override(settings: Overrides): void {
    this.overrides = { ...this.overrides, ...settings };
  }

  restart(): void {
    this.launch.reset();
    this.source.close();
    [this.step, this.preset, this.overrides] = ['Goal', 'balanced', {}];
    this.run = this.strategy = this.ownInstruction = this.reward.own = undefined;
  }

  async open(file: string): Promise<void> {
    if (this.run) this.restart();
    if (this.isResearch) [this.goal, this.step] = ['categories', 'Goal'];
    [this.ownInstruction, this.overrides] = [undefined, {}];
    // Someone who drops a file first has yet to say what it is for.
    if (this.step !== 'Goal') this.step = 'Data';
    await this.source.open(file);
  }

  async openSample({ data, heldOut, system, ...settings }: Overview['samples'][Goal]): Promise<void> {
    await this.open(data);
    [this.ownInstruction, this.overrides, this.reward.own] = [system, settings, undefined];
    if (heldOut) await this.source.holdOut(heldOut);
  }

  async start(): Promise<void> {
    const recipe = $state.snapshot(this.recipe);
    const run = recipe && (await this.launch.begin((call) => api.runs.train(recipe, call)));
    if (run) [this.run, this.step] = [run, 'Train'];
  }

  #researcher(model: string): Draft | undefined {
    const { current: library, name } = shelf;
    if (!library?.readable.length) return undefined;
    const own = { name: `Researcher of ${name}`, model, agent: this.strategy ?? 'research', library: library.id };
    return { ...own, ...this.suggested, ...this.overrides };
  }
}

export const wizard = new Wizard();
