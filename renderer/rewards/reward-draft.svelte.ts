import type { DataSource } from '../data/data-source.svelte.ts';
import { rewardOf, type GroupForm } from './form.ts';
import { shapeOf, SUGGESTIONS } from './suggestion.ts';

/** A reward in the making. It follows the data's answers until the user changes it. */
export class RewardDraft {
  own = $state.raw<GroupForm>();

  constructor(private readonly source: DataSource) {}

  readonly shape = $derived.by(() => this.source.check.result && shapeOf(this.source.check.result.answers));
  readonly suggestion = $derived(SUGGESTIONS[this.shape ?? 'word']);
  readonly form = $derived(this.own ?? this.suggestion.form);
  /** Undefined while a field holds a mistake. */
  readonly reward = $derived(rewardOf(this.form));
}
