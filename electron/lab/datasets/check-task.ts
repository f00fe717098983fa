import { targetCount, type Sequence } from '../../../native/model/token-tree.ts';
import { at } from '../../../native/numbers.ts';
import { Vocabulary } from '../chat/vocabulary.ts';
import type { JobContext } from '../jobs/events.ts';
import { rowProgress, surveyData, type DataReport, type MaskedTokens, type SurveySource } from './check.ts';
import { ExampleEncoder, type EncodingSettings } from './encode.ts';
import { HabitSurvey } from './habit-survey.ts';
import { ProblemList, readExamples } from './read-examples.ts';
import { LISTED_LINES } from './repeats.ts';

function masked(vocabulary: Vocabulary, { tokens, mask }: Sequence): MaskedTokens {
  const starts = [...mask.keys()].filter((position) => mask[position] !== mask[position - 1]);
  const spans = starts.map((start, index) => ({
    text: vocabulary.decode(tokens.subarray(start, starts[index + 1])),
    trained: mask[start] === 1,
  }));
  return { tokens: [...tokens], mask: [...mask], spans };
}

/** Checks the rows as training would encode them. */
export async function checkWithModel(
  input: SurveySource & EncodingSettings & { file: string; trainedLength?: number },
  context: JobContext,
): Promise<DataReport> {
  const [{ signal }, progress] = [context, rowProgress(context)];
  const survey = new HabitSurvey();
  for await (const example of readExamples(input, new ProblemList(input.data), signal)) survey.add(example);
  await using vocabulary = await Vocabulary.open(input.file, { useGpu: false }, input.trainedLength);
  const encoder = new ExampleEncoder(vocabulary, { ...input, ...survey.settle(input) });
  const tokens = { total: 0, trained: 0, longest: 0, shortenedRows: 0, tooLong: [] as number[] };
  const report = await surveyData(input, signal, (example, problems) => {
    progress();
    const items = encoder.encode(example, problems);
    if (tokens.tooLong.length < Math.min(encoder.tooLong, LISTED_LINES)) tokens.tooLong.push(example.line);
    for (const sequence of items.flatMap((item) => item.sequences)) {
      tokens.total += sequence.tokens.length;
      tokens.trained += targetCount(sequence);
      tokens.longest = Math.max(tokens.longest, sequence.tokens.length);
    }
    const [first] = items;
    if (!first) return undefined;
    tokens.shortenedRows += Number(first.shortened);
    return () => {
      const turns = first.sequences.map((sequence) => masked(vocabulary, sequence));
      return { ...example, ...at(turns, turns.length - 1), ...(turns.length > 1 && { earlier: turns.slice(0, -1) }) };
    };
  });
  return { ...report, tokens };
}
