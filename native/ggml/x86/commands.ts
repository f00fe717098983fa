import { at, ranges, roundUp, type Range } from '../../numbers.ts';
import { blockLength, byteSize, isQuantised, type TensorType } from '../tensor-types.ts';
import { BASES, type Field } from './conventions.ts';
import { DIRECT_TYPES, DOT_ROWS, STEP } from './direct-routines.ts';
import type { InstructionSet } from './instruction-sets.ts';
import { TILE_COLUMNS, type Routines } from './routines.ts';

/** For each matrix of a stack, result(i, j) = the sum over l of a(i, l) * b(l, j). Strides are in bytes. */
export interface Product {
  readonly m: number;
  readonly n: number;
  readonly k: number;
  readonly stack: number;
  /** Stored densely as rows that run along `m` or along `k`. */
  readonly a: { readonly type: TensorType; readonly along: 'm' | 'k' };
  readonly b: { readonly kStride: number; readonly nStride: number };
}

export type Command = Partial<Record<Field, number>> & { readonly routine: number };

export interface Workbench {
  readonly set: InstructionSet;
  readonly routines: Routines;
  /** The address of this thread's `SCRATCH_BYTES`. */
  readonly scratch: number;
  /** The address of ggml's dequantiser for a's type. */
  readonly converter: number;
}

const FLOAT = 4;
const PANEL_WIDTH = 64;
/** Two threads' panels share a second-level cache with room to spare. */
const PANEL_VALUES = PANEL_WIDTH * 768;
/** Rows a power of two apart would fall on the same cache sets. */
const ROW_PADDING = 16;
/** Rows dequantised and transposed at once, so that they stay in the first-level cache. */
const STAGED_ROWS = 16;

export const SCRATCH_BYTES = FLOAT * (PANEL_VALUES + STAGED_ROWS * (PANEL_VALUES / PANEL_WIDTH + ROW_PADDING));

/** Up to so many columns, preparing a panel costs more than it saves. */
const FEW_COLUMNS = 32;
/** Rows that are dotted with all columns before the next are, so that they are read from memory once. */
const DOT_STRIP = 32;

const isDotted = ({ m, n, k, a, b }: Product): boolean =>
  DIRECT_TYPES.some((type) => type === a.type) &&
  a.along === 'k' &&
  b.kStride === FLOAT &&
  k % STEP === 0 &&
  (n <= FEW_COLUMNS || m < PANEL_WIDTH);

/** ggml's own takes the products with part of a vector, and those in which dequantising would be most of the work. */
export function fitsKernel(product: Product): boolean {
  const { m, n, k, a } = product;
  if (isDotted(product)) return m % DOT_ROWS === 0;
  const isMostlyDequantising = a.along === 'k' && isQuantised(a.type) && n <= FEW_COLUMNS / 2;
  return m % 16 === 0 && (a.along === 'm' || k % 4 === 0) && !isMostlyDequantising;
}

const address = (name: 'from' | 'to' | 'factors', base: number, offset: number) => ({
  [`${name}Base`]: base,
  [name]: offset,
});

interface Panel {
  readonly matrix: number;
  readonly across: Range;
  readonly down: Range;
}

/** Brings a part of `a` into floats that run along m, and says where they are. */
function preparePanel({ m, k, a }: Product, bench: Workbench, { matrix, across, down }: Panel) {
  const { routines, scratch, converter } = bench;
  const [row, rowCount, part] = a.along === 'm' ? [m, down, across] : [k, across, down];
  const fromStride = byteSize(a.type, [row]);
  const start = matrix * byteSize(a.type, [m, k]) + rowCount.start * fromStride + byteSize(a.type, [part.start]);
  if (a.along === 'm' && a.type === 'f32') return { commands: [], base: BASES.a, start, stride: fromStride };

  const stride = FLOAT * across.length;
  const direct = part.length % STEP === 0 ? routines.direct.get(a.type) : undefined;
  const convert = (from: number, count: number, to: number, toStride: number): Command => ({
    routine: direct?.convert ?? routines.convert,
    ...address('from', BASES.a, from),
    ...{ to, count, length: direct ? part.length / STEP : part.length, fromStride, toStride, converter },
  });
  const transpose = (base: number, from: number, sourceStride: number, rows: Range): Command => ({
    routine: routines.transpose,
    ...address('from', base, from),
    ...{ to: scratch + FLOAT * rows.start, count: rows.length / 4, length: down.length / 4 },
    ...{ fromStride: sourceStride, toStride: stride },
  });
  const [staging, stagingStride] = [scratch + FLOAT * PANEL_VALUES, FLOAT * (down.length + ROW_PADDING)];
  const commands =
    a.along === 'm'
      ? [convert(start, down.length, scratch, stride)]
      : ranges(across.length, STAGED_ROWS).flatMap((rows) => {
          const from = start + rows.start * fromStride;
          if (a.type === 'f32') return [transpose(BASES.a, from, fromStride, rows)];
          return [
            convert(from, rows.length, staging, stagingStride),
            transpose(BASES.absolute, staging, stagingStride, rows),
          ];
        });
  return { commands, base: BASES.absolute, start: scratch, stride };
}

function panelCommands(product: Product, bench: Workbench, panel: Panel, columns: Range): Command[] {
  const { m, n, k, b } = product;
  const { lanes, tileVectors } = bench.set;
  const { matrix, across, down } = panel;
  const prepared = preparePanel(product, bench, panel);
  const whole = Math.floor(columns.length / TILE_COLUMNS);
  const runs = [
    { first: columns.start, width: TILE_COLUMNS, count: whole },
    { first: columns.start + whole * TILE_COLUMNS, width: columns.length % TILE_COLUMNS, count: 1 },
  ].filter(({ width, count }) => width * count > 0);
  const multiplies = ranges(across.length, lanes * tileVectors).flatMap((strip) =>
    runs.map(({ first, width, count }): Command => ({
      routine: bench.routines.multiply({ vectors: strip.length / lanes, columns: width, adds: down.start > 0 }),
      ...address('from', prepared.base, prepared.start + FLOAT * strip.start),
      ...address('to', BASES.result, FLOAT * ((matrix * n + first) * m + across.start + strip.start)),
      ...address('factors', BASES.b, FLOAT * matrix * k * n + down.start * b.kStride + first * b.nStride),
      ...{ count, length: down.length, fromStride: prepared.stride, toStride: FLOAT * m },
      ...{ innerStride: b.kStride, outerStride: b.nStride },
    })),
  );
  return [...prepared.commands, ...multiplies];
}

/** For a few columns, or a few rows: each of `a`'s rows is read as it is stored. */
function dotCommands({ m, n, k, stack, a, b }: Product, bench: Workbench, thread: number, threads: number): Command[] {
  const [strips, groups] = [ranges(m, DOT_STRIP), ranges(n, bench.set.dotColumns)];
  const [dots, rowBytes] = [bench.routines.direct.get(a.type)?.dots ?? [], byteSize(a.type, [k])];
  const boundary = (index: number): number => Math.floor((index * stack * strips.length * groups.length) / threads);
  return Array.from({ length: boundary(thread + 1) - boundary(thread) }, (_, index) => {
    const [group, rest] = [
      (boundary(thread) + index) % groups.length,
      Math.floor((boundary(thread) + index) / groups.length),
    ];
    const [rows, columns, matrix] = [
      at(strips, rest % strips.length),
      at(groups, group),
      Math.floor(rest / strips.length),
    ];
    return {
      routine: at(dots, columns.length - 1),
      ...address('from', BASES.a, (matrix * m + rows.start) * rowBytes),
      ...address('to', BASES.result, FLOAT * ((matrix * n + columns.start) * m + rows.start)),
      ...address('factors', BASES.b, FLOAT * matrix * k * n + columns.start * b.nStride),
      ...{ count: rows.length / DOT_ROWS, length: k / STEP, fromStride: rowBytes, toStride: FLOAT * m },
      outerStride: b.nStride,
      // Each group of columns fetches its share of the next strip.
      ahead: Math.floor(rows.length * rowBytes * (1 + group / groups.length)),
      innerStride: Math.ceil(byteSize(a.type, [STEP, DOT_ROWS]) / groups.length),
    };
  });
}

function tileCommands(product: Product, bench: Workbench, thread: number, threads: number): Command[] {
  const { m, n, k, stack, a } = product;
  const block = blockLength(a.type);
  const width = a.along === 'm' ? Math.max(PANEL_WIDTH, block) : PANEL_WIDTH;
  const evenDepth = Math.ceil(k / Math.ceil(k / (PANEL_VALUES / width)));
  const depth = a.along === 'k' ? roundUp(evenDepth, Math.max(STEP, block)) : evenDepth;
  const strips = ranges(m, width);
  const tiles = Math.ceil(n / TILE_COLUMNS);
  const boundary = (index: number): number => Math.floor((index * stack * strips.length * tiles) / threads);
  const [first, end] = [boundary(thread), boundary(thread + 1)];

  const commands: Command[] = [];
  for (let matrix = 0; matrix < stack; matrix++) {
    strips.forEach((across, strip) => {
      const tilesBefore = (matrix * strips.length + strip) * tiles;
      const start = Math.max(0, first - tilesBefore) * TILE_COLUMNS;
      const length = Math.min(n, (end - tilesBefore) * TILE_COLUMNS) - start;
      if (length <= 0) return;
      for (const down of ranges(k, depth)) {
        commands.push(...panelCommands(product, bench, { matrix, across, down }, { start, length }));
      }
    });
  }
  return commands;
}

/** One thread's share of a product. Every result is summed by a single thread, so their number does not change it. */
export function threadCommands(product: Product, bench: Workbench, thread: number, threads: number): Command[] {
  const commands = (isDotted(product) ? dotCommands : tileCommands)(product, bench, thread, threads);
  return commands.length > 0 ? commands : [{ routine: bench.routines.idle }];
}
