import { GGMLFileQuantizationType } from '@huggingface/gguf';
import { expect, test } from 'vitest';
import { quantisationName, QUANTISATIONS } from '../../../../electron/lab/models/quantisations.ts';

test("file types have the names that Hugging Face's library gives them", () => {
  // The library has numbers of its own from 1000 on, which stand in no file.
  const numbers = Array.from({ length: 1000 }, (_, number) => number);
  expect(numbers.map(quantisationName)).toEqual(numbers.map((one) => GGMLFileQuantizationType[one]?.toLowerCase()));
  expect(Object.values(QUANTISATIONS).map(({ fileType }) => quantisationName(fileType))).toEqual(
    Object.keys(QUANTISATIONS),
  );
});
