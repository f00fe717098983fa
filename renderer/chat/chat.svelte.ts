import type { RecordSummary, Reply, SavedConversation } from '../../electron/api/contract.ts';
import { api } from '../shared/connection.ts';
import { Job } from '../shared/job.svelte.ts';
import { lab } from '../shared/lab.svelte.ts';
import { navigation } from '../shared/navigation.svelte.ts';

const TITLE_LENGTH = 60;

type Turn = SavedConversation['turns'][number];

const blank = (sides: SavedConversation['sides']): SavedConversation => ({
  id: crypto.randomUUID(),
  title: '',
  sides,
  settings: {},
  turns: [],
});

/** A side that joined late, or had no answer, goes on from the first side's. */
function historyFor(side: number, turns: readonly Turn[]) {
  return turns.flatMap(({ prompt, answers }, index) => {
    const content = answers[side]?.text || answers[0]?.text;
    const asked = { role: 'user', content: prompt } as const;
    if (index === turns.length - 1) return [asked];
    return content ? [asked, { role: 'assistant', content } as const] : [];
  });
}

class Chat {
  conversation = $state(blank([{ model: '', strength: 1 }]));
  saved = $state.raw<RecordSummary[]>([]);
  /** What the user has typed but not sent. */
  draft = $state('');
  readonly job = new Job<Reply>();
  /** The side that is answering. */
  writing = $state<number>();

  async refresh(): Promise<void> {
    this.saved = await api.conversations.list();
  }

  /** With the models of the conversation before, unless others are given. */
  begin(sides = $state.snapshot(this.conversation.sides)): void {
    if (this.job.running) void this.#save(this.conversation);
    this.job.reset();
    this.conversation = blank(sides);
  }

  beginWith(model: string): void {
    this.begin([{ model, strength: 1 }]);
    navigation.go('chat');
  }

  async open(id: string): Promise<void> {
    if (id === this.conversation.id) return;
    const wasAnswering = this.job.running;
    this.job.reset();
    await (wasAnswering ? this.#save(this.conversation) : this.#saving);
    await lab.attempt(async () => (this.conversation = await api.conversations.open({ id })));
  }

  async remove(id: string): Promise<void> {
    // Emptied, so that an answer that is being cut short does not save it again.
    if (id === this.conversation.id) {
      this.conversation.turns = [];
      this.begin();
    }
    await api.conversations.delete({ id });
    await this.refresh();
  }

  async send(): Promise<void> {
    const { conversation, draft: prompt } = this;
    if (!prompt.trim() || this.job.running) return;
    this.draft = '';
    conversation.title ||= Array.from(prompt.trim().replace(/\s+/g, ' ')).slice(0, TITLE_LENGTH).join('');
    conversation.turns.push({ prompt, answers: [] });
    await this.answerAgain();
  }

  /** One side after the other: two models at once would each be less than half as fast. */
  async answerAgain(): Promise<void> {
    const { conversation } = this;
    const turn = conversation.turns.at(-1);
    if (!turn) return;
    const sides = $state.snapshot(conversation.sides);
    turn.answers = sides.map(({ model }) => ({ model, text: '' }));
    void this.#save(conversation);
    for (const [side, answer] of turn.answers.entries()) {
      this.writing = side;
      const messages = historyFor(side, conversation.turns);
      const request = { ...conversation.settings, ...sides[side], model: answer.model, messages };
      const reply = await this.job.run(
        'Reading',
        (call) => api.chat(request, call),
        (event) => {
          if (event.kind !== 'text') return;
          if (event.part === 'answer') answer.text += event.text;
          else answer.reasoning = (answer.reasoning ?? '') + event.text;
        },
      );
      if (!reply && conversation !== this.conversation) return;
      if (!reply) break;
      Object.assign(answer, { text: reply.text, reasoning: reply.reasoning, cutOff: reply.cutOff });
    }
    await this.#save(conversation);
  }

  #saving = Promise.resolve();

  /** In order, so that an earlier state never replaces a later one. */
  #save(conversation: SavedConversation): Promise<void> {
    const save = async (): Promise<void> => {
      if (conversation.turns.length > 0) await api.conversations.save($state.snapshot(conversation));
      await this.refresh();
    };
    return (this.#saving = this.#saving.then(() => lab.attempt(save)));
  }
}

export const chat = new Chat();
