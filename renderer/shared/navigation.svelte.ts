import type { Screen } from '../../electron/api/shell-bridge.ts';

const SCREENS: readonly Screen[] = [
  'wizard',
  'runs',
  'models',
  'chat',
  'evaluate',
  'merge',
  'documents',
  'context',
  'questions',
  'recipes',
  'serving',
];

/** Where the user is. It outlasts a reload. */
class Navigation {
  screen = $state(SCREENS.find((screen) => screen === sessionStorage.getItem('screen')) ?? 'wizard');
  run = $state(sessionStorage.getItem('run') ?? undefined);

  go(screen: Screen, run?: string): void {
    [this.screen, this.run] = [screen, run];
    sessionStorage.setItem('screen', screen);
    if (run) sessionStorage.setItem('run', run);
    else sessionStorage.removeItem('run');
  }
}

export const navigation = new Navigation();
