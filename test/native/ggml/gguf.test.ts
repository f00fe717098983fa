import { writeFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readGguf } from '../../../native/ggml/gguf-reader.ts';
import { encodeGguf } from '../../../native/ggml/gguf-writer.ts';
import { readWhole, tensorInMemory } from '../../../native/ggml/tensor-source.ts';
import { blockBytes, blockLength, byteSize, TENSOR_TYPES, typeId } from '../../../native/ggml/tensor-types.ts';
import { runtime } from '../../support/engine.ts';
import { bytesOfPieces, scratchFile, scratchFolder } from '../../support/scratch.ts';

function patterned(name, type, blocks, rows) {
  const shape = [blocks * blockLength(type), rows];
  return tensorInMemory(
    { name, type, shape },
    Uint8Array.from({ length: byteSize(type, shape) }, (_, index) => index * 7 + rows),
  );
}

test("the table of types is ggml's", () => {
  for (const type of TENSOR_TYPES) {
    const id = typeId(type);
    expect([blockLength(type), blockBytes(type)], type).toEqual([
      runtime.ggml.blockLength(id),
      runtime.ggml.blockBytes(id),
    ]);
  }
});

test('what is written is read back', async () => {
  const text = fc.string({ unit: 'grapheme' });
  const small = fc.integer({ min: 1, max: 5 });
  const shapes = fc.array(fc.tuple(fc.constantFrom(...TENSOR_TYPES), small, small), { maxLength: 4 });
  const property = fc.asyncProperty(
    text,
    fc.array(text),
    fc.nat(),
    fc.boolean(),
    shapes,
    async (word, words, count, flag, all) => {
      const tensors = all.map((shape, index) => patterned(`t${index}`, ...shape));
      const metadata = {
        word,
        words,
        count,
        flag,
        ratio: { float: 0.5 },
        ids: Int32Array.of(-1, 2),
        absent: undefined,
      };
      const read = await readGguf(scratchFile('a.gguf', bytesOfPieces(encodeGguf(metadata, tensors))));
      expect(read.metadata).toMatchObject({ word, words, count, flag, ratio: 0.5, ids: [-1, 2] });
      expect([...read.tensors.values()].map(readWhole)).toEqual(tensors.map(readWhole));
    },
  );
  await fc.assert(property, { numRuns: 30 });
});

test('a file cut off at any byte is refused with the remedy', async () => {
  const whole = bytesOfPieces(encodeGguf({ name: 'x', words: ['a', 'b'] }, [patterned('t', 'f32', 8, 2)]));
  for (let length = 0; length < whole.length; length += 3) {
    await expect(readGguf(scratchFile('a.gguf', whole.subarray(0, length))), `${length} bytes`).rejects.toThrow(
      /a\.gguf .*download/,
    );
  }
});

test('a split model is read whole from any of its parts, and a missing part is named', async () => {
  const folder = scratchFolder();
  const part = (index) => path.join(folder, `m-0000${index}-of-00002.gguf`);
  writeFileSync(part(1), bytesOfPieces(encodeGguf({ name: 'first' }, [patterned('a', 'f32', 1, 1)])));
  await expect(readGguf(part(1))).rejects.toThrow('m-00002-of-00002.gguf is missing');
  writeFileSync(part(2), bytesOfPieces(encodeGguf({}, [patterned('b', 'f16', 1, 1)])));
  const read = await readGguf(part(2));
  expect([read.metadata.name, ...read.tensors.keys()]).toEqual(['first', 'a', 'b']);
});
