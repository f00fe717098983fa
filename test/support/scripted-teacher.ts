// A stand-in for a recipe's writer, teacher and judge at once, on the documents of `known-facts.ts`.
import { truthOf } from './known-facts.ts';
import { mockServer } from './mock-server.ts';
import { writerReply } from './scripted-writer.ts';

/** It searches once, and then gives the true answer. */
function teacherReply({ messages }, facts) {
  const [instructions, last] = [messages[0].content, messages.at(-1).content];
  const judged = /\nDoes "(.*)" mean the same as "(.*)"\?$/.exec(last);
  if (judged) return judged[1] === judged[2] ? 'Yes' : 'No';
  if (/Reply with the thought alone/.test(instructions)) return 'I go on.';
  const question = /<question>([^]*?)<\/question>/.exec(last)?.[1].trim() ?? messages[1]?.content ?? '';
  const hasSearched = /<(result|observation)>/.test(last);
  const move = hasSearched
    ? `<answer>${truthOf(question, facts)[0]}</answer>`
    : `<search>${question.slice(0, 40)}</search>`;
  const note = {
    planner: '<plan>Look it up.</plan>',
    reflector: '<reflection>good, good, good</reflection>',
    verifier: '<double_check>4</double_check>',
  }[/You are the (\w+)\./.exec(last)?.[1]];
  const report = instructions.includes('<report>') ? '<report>Nothing is sure yet.</report>' : '';
  return `<think>Next.</think>${note ?? report + move}`;
}

export const scriptedTeacher = (facts) => mockServer((body) => writerReply(body) ?? teacherReply(body, facts));
