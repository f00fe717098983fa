import { SvelteMap } from 'svelte/reactivity';
import type { JobEvent, RecipeReport } from '../../electron/api/contract.ts';
import { shelf } from '../documents/shelf.svelte.ts';
import { Job } from '../shared/job.svelte.ts';
import { navigation } from '../shared/navigation.svelte.ts';
import { written } from './inputs.ts';

export const recipeIn = (event: JobEvent): string | undefined => (event.kind === 'recipe' ? event.recipe : undefined);

/** The recipe that is being set up, and the started one that the screen shows. */
class Recipes {
  /** A built-in name or a file. Empty until one is chosen. */
  source = $state('');
  size = $state<string>();
  /** By the input's name. They hold for the next recipe too. */
  readonly typed = new SvelteMap<string, string>();
  readonly launch = new Job<RecipeReport>();
  #shown = $state(sessionStorage.getItem('recipe') ?? '');

  /** It outlasts a reload. */
  get shown(): string {
    return this.#shown;
  }

  set shown(recipe: string) {
    sessionStorage.setItem('recipe', (this.#shown = recipe));
  }

  show(recipe: string): void {
    this.source = '';
    this.shown = recipe;
    navigation.go('recipes');
  }

  setUp(source: string, size?: string): void {
    this.show('');
    this.launch.reset();
    [this.source, this.size] = [source, size];
  }

  /** Back to the setup, with the inputs that a started recipe was given. */
  async adjust({ source, size, inputs }: RecipeReport): Promise<void> {
    this.typed.clear();
    for (const [name, value] of Object.entries(inputs)) this.typed.set(name, written(value));
    const library = (await shelf.refresh()).find(({ id, name }) => inputs.library === id || inputs.library === name);
    if (library) shelf.choose(library.id);
    this.setUp(source, size);
  }
}

export const recipes = new Recipes();
