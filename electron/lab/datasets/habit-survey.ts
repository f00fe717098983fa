import type { Habits } from '../chat/habits.ts';
import { counted } from '../wording.ts';
import type { Example } from './example.ts';

/** Reads off a data set how its model is going to be spoken to. */
export class HabitSurvey {
  rows = 0;
  #withReasoning = 0;
  #commonSystem: string | undefined;

  add(example: Example): void {
    const messages = 'messages' in example ? example.messages : [];
    const system = messages[0]?.role === 'system' ? messages[0].content : undefined;
    this.#commonSystem = this.rows++ === 0 || system === this.#commonSystem ? system : undefined;
    if (messages.some((message) => message.reasoning_content)) this.#withReasoning++;
  }

  /** Thinking is off unless the rows hold reasoning, and a system message that all rows have is the run's. */
  settle({ system, thinking = 'auto' }: Habits): Habits {
    const byRows = this.#withReasoning > 0 ? 'on' : 'off';
    return { system: this.#commonSystem ?? system, thinking: thinking === 'auto' ? byRows : thinking };
  }

  /** What a user would not expect of training with these habits. */
  warnings(asked: Habits): string[] {
    const { system, thinking } = this.settle(asked);
    const without = this.rows - this.#withReasoning;
    return [
      thinking === 'on' &&
        without > 0 &&
        `Thinking is on, and ${counted(without, 'row')} without reasoning will teach the model to skip it.`,
      thinking === 'off' &&
        this.#withReasoning > 0 &&
        `Thinking is off, so the reasoning in ${counted(this.#withReasoning, 'row')} is left out.`,
      asked.system !== undefined &&
        asked.system !== system &&
        'Every row has a system message of its own, which is used instead of the one given.',
    ].filter((warning) => warning !== false);
  }
}
