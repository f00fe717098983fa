import type { ChosenSet } from './question-source.svelte.ts';
import type { Wizard } from './wizard.svelte.ts';

type Place = Pick<Wizard, 'step' | 'modelKey' | 'preset' | 'overrides' | 'run'> & { chosen?: ChosenSet };

/** Writing questions can take an hour, so that path outlasts a reload. */
export function keepPlace(wizard: Wizard): void {
  const saved = sessionStorage.getItem('wizard');
  if (saved) {
    const { chosen, ...choices } = JSON.parse(saved) as Place;
    wizard.goal = 'documents';
    Object.assign(wizard, choices).questions.choose(chosen);
  }
  $effect.root(() => {
    $effect(() => {
      const { step, modelKey, preset, overrides, run, questions } = wizard;
      const place: Place = { step, modelKey, preset, overrides, run, chosen: questions.chosen };
      if (wizard.writesQuestions) sessionStorage.setItem('wizard', JSON.stringify(place));
      else sessionStorage.removeItem('wizard');
    });
  });
}
