import { untrack } from 'svelte';
import { sets } from '../questions/sets.svelte.ts';
import { recipes } from '../recipes/recipes.svelte.ts';
import { isDone } from '../recipes/wording.ts';
import { api } from '../shared/connection.ts';
import { navigation } from '../shared/navigation.svelte.ts';
import { Polled } from '../shared/polled.svelte.ts';

export interface Meter {
  readonly id: string;
  readonly title: string;
  readonly label: string;
  readonly share: number;
  readonly show: () => void;
}

const running = <Summary extends { status: string }>(all: Summary[]): Summary[] =>
  all.filter(({ status }) => status === 'running');

async function metersOfSets(): Promise<Meter[]> {
  const reports = running((await api.questions.list()).sets).map(({ set }) =>
    sets.withNames(api.questions.show({ set })),
  );
  return (await Promise.all(reports)).map(({ set, title, kept, count }) => ({
    ...{ id: set, title: sets.titleOf(title), label: 'Share of the questions that is written' },
    ...{ share: kept / count, show: () => sets.show(set) },
  }));
}

async function metersOfRecipes(): Promise<Meter[]> {
  const reports = running((await api.recipes.list()).recipes).map(({ recipe }) => api.recipes.show({ recipe }));
  return (await Promise.all(reports)).map(({ recipe, title, stages }) => ({
    ...{ id: recipe, title, label: 'Share of the stages that is done' },
    ...{ share: stages.filter(isDone).length / stages.length, show: () => recipes.show(recipe) },
  }));
}

/** The sets and recipes that are under way. Listing reads every set, so while none is, a change of screen asks. */
export function followStoredWork(): Polled<Meter[]> {
  const polled = new Polled(
    async () => (await Promise.all([metersOfRecipes(), metersOfSets()])).flat(),
    (meters) => (meters?.length ? 3000 : 120_000),
  );
  $effect(() => void (navigation.screen + sets.shown + recipes.shown && untrack(() => polled.refresh())));
  return polled;
}
