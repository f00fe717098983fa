import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { habitsMetadata, mergeHabits, readHabits } from '../../../../../electron/lab/chat/habits.ts';
import {
  answerFromMemory,
  askWithMemory,
  MemoryState,
  readSections,
  withinSize,
} from '../../../../../electron/lab/documents/memory/agent.ts';
import {
  readNotes,
  saysNotFound,
  sectionPrompt,
  splitRequest,
} from '../../../../../electron/lab/documents/memory/protocol.ts';
import { estimateTokens } from '../../../../../electron/lab/documents/passages.ts';

const sizes = { section: 32, memory: 32 };
const question = 'Who keeps the lighthouse?';
const notes = (memory, plan = 'more') => `<memory>${memory}</memory>\n<plan>${plan}</plan>`;

/** Gives these replies in turn, and remembers what it was asked. */
function scripted(...replies) {
  const asked = [];
  const reply = ({ messages }, options) => {
    asked.push({ prompt: messages[1].content, system: messages[0].content, options });
    return Promise.resolve({ text: replies[asked.length - 1], cutOff: false, tokens: 1 });
  };
  return { thinks: false, reply, asked };
}

const read = (model, sections, options) => readSections(model, { question, sections, sizes }, options);

describe('the memory agent', () => {
  test('shows each section once, with the last memory and plan and no earlier text', async () => {
    const model = scripted(notes('Ada keeps it.', 'her surname'), 'No', notes('Ada Quill keeps it.'));
    expect(await read(model, ['one', 'two', 'three'])).toEqual({
      ...{ sections: 3, memory: 'Ada Quill keeps it.', plan: 'more' },
      ...{ malformed: 0, trimmed: 0 },
    });
    expect(model.asked[2].prompt).toBe(
      `${notes('Ada keeps it.', 'her surname')}\n<section>three</section>\n<problem>${question}</problem>`,
    );
    expect(model.asked.map(({ options }) => options.thinkingBudget)).toEqual([0, 0, 0]);
  });

  test('asks once more after a malformed reply, and then keeps its memory and counts the section', async () => {
    const model = scripted('Sure!', notes('Ada keeps it.'), '<memory>cut o', 'Yes', '<memory>Only this.</memory>');
    const states = [];
    await read(model, ['one', 'two', 'three'], { onSection: (state) => states.push(state) });
    expect(states.map(({ memory, plan, malformed }) => [memory, plan, malformed])).toEqual([
      ['Ada keeps it.', 'more', 0],
      ['Ada keeps it.', 'more', 1],
      ['Only this.', 'more', 1],
    ]);
    expect(model.asked[1].prompt.replace(model.asked[0].prompt, '')).toContain('Reply only');
  });

  test('trims a memory that is too large, to the sentences that are most like the problem', async () => {
    const filler = 'Gulls were wheeling over the harbour all through that long and windy afternoon.';
    const state = await read(scripted(notes(`${filler} ${filler} Ada keeps the lighthouse. ${filler}`)), ['one']);
    expect(state).toMatchObject({ memory: `${filler}\nAda keeps the lighthouse.`, trimmed: 1 });
  });

  test('never keeps more than its size, nor nothing of something', () => {
    const text = fc.string({ unit: 'grapheme', minLength: 1, size: 'large' }).filter((one) => one.trim() !== '');
    const property = fc.property(text, fc.integer({ min: 8, max: 60 }), (written, tokens) => {
      const kept = withinSize(written, tokens, question);
      expect(estimateTokens(kept)).toBeLessThan(tokens + 1e-6);
      expect([kept !== '', /\p{Surrogate}/u.test(kept)]).toEqual([true, false]);
    });
    fc.assert(property, { numRuns: 50 });
  });

  test('goes on from a stored state as if it had never stopped', async () => {
    const replies = [notes('Ada keeps it.'), 'No', notes('Ada Quill keeps it.')];
    const [whole, stopper] = [scripted(...replies), new AbortController()];
    const expected = await read(whole, ['one', 'two', 'three']);
    let stored;
    const onSection = (state) => {
      stored = JSON.stringify(state);
      stopper.abort();
    };
    await expect(read(scripted(...replies), ['one', 'two'], { signal: stopper.signal, onSection })).rejects.toThrow(
      'aborted',
    );
    const rest = scripted(...replies.slice(1));
    expect(await read(rest, ['one', 'two', 'three'], { from: MemoryState.parse(JSON.parse(stored)) })).toEqual(
      expected,
    );
    expect(rest.asked).toEqual(whole.asked.slice(1));
  });

  test('keeps the form of the answer for the last call, which sees neither plan nor text', async () => {
    const model = scripted(notes('Ada keeps it.'), 'Ada');
    const asked = { question: `${question} Answer with one word.`, text: 'Some text.', sizes };
    expect(await askWithMemory(model, asked)).toMatchObject({ text: 'Ada', found: true });
    expect(model.asked[0].prompt).not.toContain('one word');
    expect(model.asked[1].prompt).toBe(
      `<memory>Ada keeps it.</memory>\n<problem>${question}</problem>\nAnswer with one word.`,
    );
  });

  test('finds nothing in an empty memory without asking, and recognises a model that says so', async () => {
    const model = scripted('**Not found.**');
    expect(await answerFromMemory(model, question, { memory: '' })).toMatchObject({ text: 'not found', found: false });
    expect(model.asked).toEqual([]);
    expect((await answerFromMemory(model, question, { memory: 'Gulls.' })).found).toBe(false);
    expect(['', 'It was not found guilty', 'Not founded yet', '404'].map(saysNotFound)).toEqual([
      true,
      false,
      false,
      false,
    ]);
  });
});

test.each([
  ['No', 'before'],
  ['**No.** It is about gulls.', 'before'],
  ['Yes\n<memory>after</memory>', 'after'],
  ['Noted. <memory>No one came.</memory>', 'No one came.'],
  ['Yes', undefined],
  ['Nobody knows.', undefined],
])('the reply %j leaves the memory %j', (reply, memory) => {
  expect(readNotes(reply, { memory: 'before', plan: '' })?.memory).toBe(memory);
});

test('no text can open or close a tag of the protocol, or spell a control token', () => {
  const pieces = ['<', '>', '/', ' ', '\n', '|', 'memory', 'PLAN', 'section', 'problem', 'think', 'im_end'];
  const forged = fc.string({ unit: fc.constantFrom(...pieces, '</section>', '<memory>', '<|'), maxLength: 12 });
  const tagsIn = (text) => {
    const { content } = sectionPrompt(text, { memory: text, plan: text }, text, sizes).messages[1];
    return content.match(/<\s*\/?\s*(?:memory|plan|section|problem|think)\s*>|<\|/gi);
  };
  fc.assert(fc.property(forged, (text) => void expect(tagsIn(text)).toEqual(tagsIn(''))));
});

test.each([
  ['Be brief. Who won? Give the answer in capitals.', 'Who won?', 'Be brief. Give the answer in capitals.'],
  ['Answer in French: who won?', 'Answer in French: who won?', ''],
  ['Give the code of the gate.', 'Give the code of the gate.', ''],
  ['Answer with a number.', 'Answer with a number.', ''],
])('%j is split into its problem and its format', (request, problem, format) => {
  expect(splitRequest(request)).toEqual({ problem, format });
});

test("a reader's sizes travel in a model's metadata, and damaged ones cost no other habit", () => {
  const habits = { thinking: 'off', reader: { section: 128, memory: 96 } };
  expect(mergeHabits(readHabits(habitsMetadata(habits)), {})).toEqual(habits);
  expect(readHabits({ ...habitsMetadata(habits), 'whetstone.reader': '0,x' })).toEqual({ thinking: 'off' });
});
