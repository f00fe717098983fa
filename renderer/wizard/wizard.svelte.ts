import type { Goal, Overview, StrategyName } from '../../electron/api/contract.ts';
import { DataSource } from '../data/data-source.svelte.ts';
import { shelf } from '../documents/shelf.svelte.ts';
import { RewardDraft } from '../rewards/reward-draft.svelte.ts';
import { Trial } from '../rewards/trial.svelte.ts';
import { Launch } from '../runs/launch.svelte.ts';
import { api } from '../shared/connection.ts';
import { lab } from '../shared/lab.svelte.ts';
import { navigation } from '../shared/navigation.svelte.ts';
import { candidatesIn } from './candidates.ts';
import { ANSWER_FROM_TEXT, suggestInstruction, takesRows, type WizardGoal } from './goals.ts';
import { keepPlace } from './keep-place.svelte.ts';
import { Planner } from './planner.svelte.ts';
import { replyLengthFor, researchSettingsFor, rlSettingsFor, settingsFor, sftRate, type Preset } from './presets.ts';
import { QuestionSource } from './question-source.svelte.ts';
import type { Draft, Overrides } from './settings.ts';

const STEPS = ['Goal', 'Data', 'Model', 'Questions', 'Reward', 'Review', 'Train', 'Result'] as const;
export type Step = (typeof STEPS)[number];

const SAMPLES_SHOWN = 3;

/** A fine-tune in the making. It keeps its place while the user looks at other screens. */
export class Wizard {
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
  readonly questions = new QuestionSource(this.source);
  readonly planner = new Planner(this.source);
  readonly trial = new Trial();
  run = $state<string>();
  readonly launch = new Launch();

  /** Plain text has no answers to reward. */
  readonly isRl = $derived(this.#goal === 'reward' && !this.source.isText);
  readonly isResearch = $derived(this.#goal === 'research');
  readonly writesQuestions = $derived(this.#goal === 'documents');
  readonly steps = $derived(
    STEPS.filter((step) => (step === 'Reward' ? this.isRl : step !== 'Questions' || this.writesQuestions)),
  );

  readonly instruction = $derived.by(() => {
    const [report, goal] = [this.source.check.result, this.#goal];
    if (goal === 'documents') return ANSWER_FROM_TEXT;
    return this.ownInstruction ?? (report && takesRows(goal) ? suggestInstruction(goal, report) : '');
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
    if (goal === 'documents' && !this.questions.isOpen) return undefined;
    const kind = source.isText
      ? ({ method: 'cpt' } as const)
      : {
          goal: goal === 'documents' ? 'reward' : goal,
          heldOut: source.heldOut,
          heldOutSheet: source.heldOutSheet,
          system: instruction.trim() || undefined,
          samples: SAMPLES_SHOWN,
          ...(this.isRl && { reward: this.reward.reward }),
          // A right answer in other words than the writer's should count for something.
          ...(goal === 'documents' && { reward: { kind: 'f1' } as const }),
        };
    const name = this.questions.opened?.title;
    return { name, model: model.value, ...source.request, ...kind, ...this.suggested, ...this.overrides };
  });

  /** What the model replied before training, once it has been asked under these settings. */
  readonly sampled = $derived(this.recipe && this.isRl ? this.planner.repliesTo(this.recipe) : undefined);

  get goal(): WizardGoal {
    return this.#goal;
  }

  set goal(goal: WizardGoal) {
    // These kinds of training have settings of their own.
    if (['reward', 'documents', 'research'].some((own) => (goal === own) !== (this.#goal === own))) this.overrides = {};
    this.questions.close();
    [this.#goal, this.source.asFields] = [goal, goal === 'fields'];
    void this.source.recheck();
  }

  /** The last step that the choices so far allow. */
  get furthest(): Step {
    const hasDocuments = this.writesQuestions && (this.questions.chosen ?? shelf.current?.readable.length);
    if (!this.recipe && !hasDocuments) return 'Data';
    if (this.model?.downloadBytes) return 'Model';
    if (!this.recipe) return 'Questions';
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
    this.questions.choose(undefined);
    [this.step, this.preset, this.overrides] = ['Goal', 'balanced', {}];
    this.run = this.strategy = this.ownInstruction = this.reward.own = undefined;
  }

  async open(file: string): Promise<void> {
    if (this.run) this.restart();
    if (!takesRows(this.goal)) [this.goal, this.step] = ['categories', 'Goal'];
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

  trainOn(set: string): void {
    this.restart();
    [this.goal, this.step] = ['documents', 'Model'];
    this.questions.choose({ set });
    navigation.go('wizard');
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
keepPlace(wizard);
