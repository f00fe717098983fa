import type { Api, InputOf } from '../../electron/api/contract.ts';

export type Draft = InputOf<Api['runs']['plan']>;

export type Overrides = Partial<Draft>;

export const without = <Settings extends object, Key extends keyof Settings>(
  settings: Settings,
  keys: readonly Key[],
) => Object.fromEntries(Object.entries(settings).filter(([key]) => !keys.includes(key as Key))) as Omit<Settings, Key>;

export interface Setting {
  readonly key: keyof Overrides;
  readonly label: string;
  readonly help: string;
  /** Shown where the preset says nothing. Of choices without one, the first is the usual. */
  readonly usual?: string;
  readonly choices?: readonly string[];
  /** For a field that is no number. What it cannot read goes to the service as it is, which says what is wrong. */
  readonly read?: (text: string) => unknown;
}

const METHODS = 'The method’s';

/** `qa=2, sums=1` */
function readWeights(text: string): unknown {
  const pairs = text
    .replace(/^\s*\{|\}\s*$/g, '')
    .split(',')
    .map((pair) => /^\s*(.+?)\s*[=:]\s*([\d.]+)\s*$/.exec(pair));
  return pairs.every((pair) => pair !== null)
    ? Object.fromEntries(pairs.map(([, task, weight]) => [task, Number(weight)]))
    : text.trim();
}

/** As its field shows it. */
export const written = (value: Overrides[keyof Overrides]): string =>
  typeof value === 'object'
    ? JSON.stringify(value)
        .replace(/^\{|\}$|"/g, '')
        .replaceAll(':', '=')
        .replaceAll(',', ', ')
    : String(value ?? '');

export function withSetting(overrides: Overrides, { key, choices, read }: Setting, given: string): Overrides {
  if (!given.trim()) return without(overrides, [key]);
  return { ...overrides, [key]: read ? read(given) : choices ? given : Number(given) };
}

const trimmed = (text: string): string => text.trim();

// prettier-ignore
const SHARED = {
  name: { key: 'name', label: 'Name', help: 'How the run is listed.', usual: 'The file’s', read: trimmed },
  lr: { key: 'lr', label: 'Learning rate', help: 'The size of each change. Too high diverges; too low learns nothing.' },
  adapter: [
    { key: 'rank', label: 'Rank', help: 'The size of the LoRA adapter, the small part that is trained.', usual: 'Its own' },
    { key: 'alpha', label: 'Alpha', help: 'How strongly the adapter counts.', usual: '2 × rank' },
    { key: 'maxLength', label: 'Longest row', help: 'In tokens. Longer rows are cut, which saves memory.', usual: 'No limit' },
  ],
  ropeBase: { key: 'ropeBase', label: 'RoPE base', help: 'A higher one spreads positions over longer texts, and lets the longest row pass the model’s context.', usual: 'Its own' },
  schedule: { key: 'schedule', label: 'Schedule', help: 'How the learning rate falls towards the end.' },
  shares: [
    { key: 'holdOut', label: 'Held-out share', help: 'Rows kept to compare base and tuned, unless a file has them.', usual: '0.2' },
    { key: 'validation', label: 'Validation share', help: 'Rows kept to choose the best step.', usual: '0.1' },
  ],
  patience: { key: 'patience', label: 'Patience', help: 'Validations without a gain that end the run. 0 never ends it.' },
  thinking: { key: 'thinking', label: 'Thinking', help: 'Whether it reasons before it answers. Auto follows the data.', choices: ['auto', 'on', 'off'] },
  machine: [
    { key: 'seed', label: 'Seed', help: 'The same seed gives the same run.', usual: '0' },
    { key: 'seeds', label: 'Repeats', help: 'Runs that differ only in their seed, to tell a gain from luck.', usual: '1' },
    { key: 'device', label: 'Device', help: 'Auto takes the best GPU that passes its self-test.', choices: ['auto', 'cpu'] },
    { key: 'memoryLimit', label: 'Memory limit', help: 'In gigabytes. With less, training is slower.', usual: 'What is free' },
  ],
} as const satisfies Record<string, Setting | readonly Setting[]>;

type Groups = Readonly<Record<string, readonly Setting[]>>;

// prettier-ignore
export const SFT_SETTINGS: Groups = {
  Training: [
    SHARED.name,
    { key: 'epochs', label: 'Epochs', help: 'Passes over the examples. Too many, and it memorises them.' },
    SHARED.lr,
    { key: 'batch', label: 'Batch', help: 'Rows for each change. More is steadier, and needs no more memory.' },
    ...SHARED.adapter,
    { ...SHARED.schedule, choices: ['linear', 'cosine', 'constant'] },
    SHARED.thinking,
  ],
  'Long texts': [
    { key: 'stages', label: 'Stages', help: 'Rising lengths in tokens, each with its RoPE base if that changes, as in 8192,32768:1e6.', usual: 'One', read: trimmed },
    SHARED.ropeBase,
  ],
  'The run': [...SHARED.shares, { ...SHARED.patience, usual: '4' }, ...SHARED.machine],
};

const OF_RECIPE = 'Automatic';

// prettier-ignore
export const RESEARCH_SETTINGS: Groups = {
  Training: [
    SHARED.name,
    { key: 'rows', label: 'Questions', help: 'How many are made, each with its facts planted and its searches shown.' },
    { key: 'epochs', label: 'Epochs', help: 'Passes over the questions.', usual: OF_RECIPE },
    { ...SHARED.lr, usual: OF_RECIPE },
    ...SHARED.adapter,
  ],
  'What the model is shown': [
    { key: 'results', label: 'Results a search', help: 'More find a fact more often, and are slower to learn on.', usual: OF_RECIPE },
    { key: 'resultTokens', label: 'Longest result', help: 'In tokens.', usual: OF_RECIPE },
    { key: 'window', label: 'Window', help: 'The most tokens that it holds at once.', usual: OF_RECIPE },
    { key: 'maxSteps', label: 'Most steps', help: 'Searches, after which it must answer when it is judged.', usual: OF_RECIPE },
  ],
  'The run': [...SHARED.shares.map((share) => ({ ...share, usual: OF_RECIPE })), ...SHARED.machine],
};

/** Beside those below, for a researcher that learns from a reward. */
// prettier-ignore
export const RESEARCH_RL_SETTINGS: readonly Setting[] = [
  { key: 'select', label: 'Question selection', help: 'Tries every question first, and keeps those that need a tool, or that are solved only sometimes.', choices: ['off', 'needs-tools', 'sometimes-solved'] },
  { key: 'discount', label: 'Discount', help: 'When it rewrites a report: what a reward is worth one round earlier.' },
];

// prettier-ignore
export const RL_SETTINGS: Groups = {
  Training: [
    SHARED.name,
    { key: 'method', label: 'Method', help: 'GRPO is the plain one. DAPO replaces flat groups and clips less. GSPO weighs whole replies, not tokens.', choices: ['grpo', 'dapo', 'gspo'] },
    { key: 'steps', label: 'Steps', help: 'Each samples replies, scores them and learns from them. The warm-up comes on top.' },
    SHARED.lr,
    { key: 'rampSteps', label: 'Rising steps', help: 'The rate rises over these, so that no early batch counts too much.', usual: '10' },
    { key: 'batch', label: 'Batch', help: 'Questions in each step.' },
    ...SHARED.adapter,
    { ...SHARED.schedule, choices: ['constant', 'linear', 'cosine'] },
  ],
  Sampling: [
    { key: 'group', label: 'Replies a question', help: 'They make a group. More find a rare right answer more often.' },
    { key: 'maxNewTokens', label: 'Longest reply', help: 'In tokens. A reply is cut off there.' },
    { key: 'temperature', label: 'Temperature', help: 'Higher gives more varied replies, and more nonsense.', usual: '1' },
    { key: 'topP', label: 'Top-p', help: 'Only the likeliest tokens, up to this share, are drawn.', usual: '1' },
    SHARED.thinking,
    { key: 'thinkingBudget', label: 'Thinking budget', help: 'Tokens of reasoning, after which it must answer.', usual: 'No limit' },
    { key: 'cutOff', label: 'Cut-off replies', help: 'Whether they are learned from.', choices: ['train', 'skip'] },
    { key: 'overlong', label: 'Length penalty', help: 'The last tokens before the limit, over which a reply’s reward falls by 1.', usual: METHODS },
    { key: 'resample', label: 'Resampling', help: 'The most rounds of fresh questions that replace flat groups.', usual: METHODS },
    { key: 'refill', label: 'Refilling', help: 'Copies of the batch’s other groups can take the places of flat ones.', choices: ['off', 'copies'] },
  ],
  'Warm-up and order': [
    { key: 'sftSteps', label: 'Warm-up steps', help: 'Ordinary training on the right answers first, so that some replies score.', usual: '0' },
    { key: 'sftLr', label: 'Warm-up rate', help: 'The learning rate of those steps.', usual: 'By its size' },
    { key: 'phases', label: 'Phases', help: 'Short questions first: the longest of each phase in tokens, as in 2000,8000.', usual: 'One', read: trimmed },
    SHARED.ropeBase,
    { key: 'carry', label: 'Carried share', help: 'Of a later phase’s questions, those that are hard ones from before.', usual: '0.25' },
    { key: 'difficultyBins', label: 'Difficulty bins', help: 'Tries every row first, and takes equally many of each difficulty.', usual: '0' },
    { key: 'taskBalance', label: 'Task balance', help: 'Each task’s share of a step: equal, off, or weights as in qa=2, sums=1.', usual: 'equal', read: readWeights },
  ],
  Stability: [
    { key: 'entropyBand', label: 'Entropy band', help: 'Above it only good replies train, until entropy is below it: auto, off, or as in 0.2,0.6.', usual: 'auto', read: trimmed },
    { key: 'kl', label: 'KL weight', help: 'How strongly it is held near the untrained model.', usual: '0' },
    { key: 'spareTokensAbove', label: 'Spare tokens above', help: 'In a poor reply, a token with more entropy than this is not pushed down.', usual: 'None' },
    { key: 'spareRepliesAbove', label: 'Spare replies above', help: 'The same for a whole reply, by its mean entropy.', usual: 'None' },
  ],
  'The update': [
    { key: 'updates', label: 'Updates a step', help: 'Changes made from one step’s replies. The clips act only with several.', usual: METHODS },
    { key: 'clipLow', label: 'Lower clip', help: 'By what share a step may lower a probability.', usual: METHODS },
    { key: 'clipHigh', label: 'Upper clip', help: 'By what share a step may raise one.', usual: METHODS },
    { key: 'aggregation', label: 'Averaging', help: 'Whether each token counts the same, or each reply, or the divisor is fixed.', usual: METHODS, choices: ['token', 'sequence', 'constant'] },
    { key: 'advantage', label: 'Advantage', help: 'Whose spread of rewards scales a reply’s lead over its group.', usual: 'By the data', choices: ['group', 'task', 'unscaled'] },
    { key: 'importance', label: 'Importance', help: 'Corrects for a sampler and a trainer that round differently.', choices: ['token', 'sequence', 'token-mask', 'sequence-mask', 'off'] },
    { key: 'importanceCap', label: 'Importance cap', help: 'The largest such correction.', usual: '2' },
  ],
  'The run': [...SHARED.shares, { ...SHARED.patience, usual: '0' }, ...SHARED.machine],
};
