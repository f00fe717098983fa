// The settings that name something outside a stage. Every command has the same names for them, so one table serves all.
import { isRecord } from '../../datasets/raw-rows.ts';
import { camelCase } from '../../settings.ts';
import { Reference } from './inputs.ts';
import type { Settings, Trail } from './source.ts';

/** A `speaker` may also be a server. A `place` is written to. */
export type Role = 'rows' | 'documents' | 'library' | 'weights' | 'speaker' | 'place';

const named = (role: Role, ...keys: string[]) => keys.map((key) => [key, role] as const);

const ROLES = new Map([
  ...named('rows', 'data', 'heldOut', 'exclude', 'without', 'runs'),
  ...named('documents', 'documents'),
  ...named('library', 'library'),
  ...named('speaker', 'model', 'baseModel', 'judge', 'checker'),
  ...named('speaker', 'planner', 'searcher', 'reflector', 'verifier', 'rewriter'),
  ...named('place', 'out'),
]);

/** Their keys are the user's own words. */
const FREE_TEXT = ['criteria', 'schema'];

export interface Use {
  readonly value: string | Reference;
  readonly role: Role;
  readonly trail: Trail;
}

export interface Task {
  readonly settings: Settings;
  /** Its model is trained, merged or measured, so it cannot be a server. */
  readonly needsWeights?: boolean;
}

export function roleAt(trail: Trail, needsWeights = false): Role | undefined {
  const keys = trail.filter((step) => typeof step === 'string').map(camelCase);
  const key = keys.at(-1) ?? '';
  const role = keys.some((one) => FREE_TEXT.includes(one)) ? undefined : ROLES.get(key);
  return role === 'speaker' && needsWeights && key !== 'judge' && !keys.includes('reward') ? 'weights' : role;
}

/** The settings with each use changed. One that becomes undefined is left out. */
export function mapUses({ settings, needsWeights }: Task, change: (use: Use) => unknown): Settings {
  const within = (record: Settings, trail: Trail): Settings =>
    Object.fromEntries(Object.entries(record).map(([key, inner]) => [key, visit(inner, [...trail, key])]));
  function visit(value: unknown, trail: Trail): unknown {
    if (typeof value === 'string' || value instanceof Reference) {
      const role = roleAt(trail, needsWeights);
      return role ? change({ value, role, trail }) : value;
    }
    if (!Array.isArray(value)) return isRecord(value) ? within(value, trail) : value;
    return value.map((item, index) => visit(item, [...trail, index])).filter((item) => item !== undefined);
  }
  return within(settings, []);
}

export function usesOf(task: Task): Use[] {
  const uses: Use[] = [];
  mapUses(task, (use) => uses.push(use));
  return uses;
}
