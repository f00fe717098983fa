// The loops of a merge as WebAssembly text, which the build assembles. Four floats at a time, they are several times
// as fast as JavaScript's, and the same on every processor.

const operation =
  (name: string) =>
  (...operands: string[]): string =>
    `(${name} ${operands.join(' ')})`;

const [add, subtract, times, over] = [
  operation('f32x4.add'),
  operation('f32x4.sub'),
  operation('f32x4.mul'),
  operation('f32x4.div'),
];
const [and, xor, choose] = [operation('v128.and'), operation('v128.xor'), operation('v128.bitselect')];
const local = (name: string): string => `(local.get $${name})`;
const assign = (name: string, value: string): string => `(local.set $${name} ${value})`;
const floats = (value: number): string => `(v128.const f32x4 ${`${value} `.repeat(4)})`;
const integers = (value: number): string => `(v128.const i32x4 ${`${value} `.repeat(4)})`;
const address = (array: string): string => `(i32.add ${local(array)} ${local('at')})`;
const load = (array: string): string => `(v128.load ${address(array)})`;
const store = (array: string, value: string): string => `(v128.store ${address(array)} ${value})`;
const increase = (array: string, value: string): string => store(array, add(load(array), value));
const float = (name: string): string => `(f32x4.splat ${local(name)})`;
const integer = (name: string): string => `(i32x4.splat ${local(name)})`;
const [ZERO, ONE] = [floats(0), floats(1)];

/** Adds to the kernel's result, in double precision. */
function total(value: string): string {
  const upper = `(i8x16.shuffle 8 9 10 11 12 13 14 15 0 1 2 3 4 5 6 7 ${local('lanes')} ${local('lanes')})`;
  const halves = [local('lanes'), upper].map((half) => `(f64x2.promote_low_f32x4 ${half})`);
  return assign('lanes', value) + assign('total', `(f64x2.add ${local('total')} (f64x2.add ${halves.join(' ')}))`);
}

/** Floats are compared as integers, whose order without the sign is that of their magnitudes. */
const isAbove = and(`(i32x4.gt_s (f32x4.abs ${load('values')}) ${integer('threshold')})`, ONE);

const stirred = (shift: number, factor: number): string =>
  `(i32x4.mul ${xor(local('lanes'), `(i32x4.shr_u ${local('lanes')} (i32.const ${shift}))`)} ${integers(factor)})`;

interface Kernel {
  /** Addresses and integers, and then floats. Before them comes the length in bytes. */
  readonly takes: readonly [integers: string, floats?: string];
  readonly body: readonly string[];
  /** Bytes a turn. */
  readonly stride?: number;
}

const KERNELS = {
  clear: { takes: ['out'], body: [store('out', ZERO)] },
  scale: { takes: ['out values', 'factor'], body: [store('out', times(load('values'), float('factor')))] },
  addScaled: { takes: ['out values', 'factor'], body: [increase('out', times(load('values'), float('factor')))] },
  multiply: {
    takes: ['out a b', 'factor'],
    body: [store('out', times(times(load('a'), load('b')), float('factor')))],
  },
  addSquaredGaps: {
    takes: ['out a b'],
    body: [assign('lanes', subtract(load('a'), load('b'))), increase('out', times(local('lanes'), local('lanes')))],
  },
  divideUnlessZero: {
    takes: ['out by'],
    body: [store('out', over(load('out'), choose(ONE, load('by'), `(f32x4.eq ${load('by')} ${ZERO})`)))],
  },
  divideByAtLeast: {
    takes: ['out by', 'least'],
    body: [store('out', over(load('out'), `(f32x4.pmax ${load('by')} ${float('least')})`))],
  },
  dot: { takes: ['a b'], body: [total(times(load('a'), load('b')))] },
  mass: { takes: ['values'], body: [total(`(f32x4.abs ${load('values')})`)] },
  countAbove: { takes: ['values threshold'], body: [total(isAbove)] },
  markAbove: { takes: ['out values threshold'], body: [store('out', isAbove)] },
  tally: {
    takes: ['sums weights votes delta', 'say weight'],
    body: [
      assign('lanes', choose(ONE, floats(-1), `(f32x4.ge ${load('votes')} ${ZERO})`)),
      assign('lanes', `(f32x4.gt ${times(times(float('say'), load('delta')), local('lanes'))} ${ZERO})`),
      assign('lanes', and(local('lanes'), float('weight'))),
      increase('sums', times(local('lanes'), load('delta'))),
      increase('weights', local('lanes')),
    ],
  },
  /** Marks the places whose hash, of 30 bits, is below the bound. */
  draw: {
    takes: ['out first key bound'],
    body: [
      assign('lanes', `(i32x4.splat (i32.add ${local('first')} (i32.shr_u ${local('at')} (i32.const 2))))`),
      assign('lanes', `(i32x4.add ${local('lanes')} (v128.const i32x4 0 1 2 3))`),
      assign('lanes', xor(stirred(16, 0x21f0aaad), integer('key'))),
      assign('lanes', stirred(15, 0x735a2d97)),
      assign('lanes', `(i32x4.shr_u ${stirred(15, 0x21f0aaad)} (i32.const 2))`),
      store('out', and(`(i32x4.lt_s ${local('lanes')} ${integer('bound')})`, ONE)),
    ],
  },
  /** Sorts the magnitudes from `least` on into so many bins, each `2 ** shift` wide. */
  countBins: {
    takes: ['values counts least shift bins'],
    stride: 4,
    body: [
      assign('bin', `(i32.and (i32.load ${address('values')}) (i32.const 0x7fffffff))`),
      assign('bin', `(i32.shr_u (i32.sub ${local('bin')} ${local('least')}) ${local('shift')})`),
      `(if (i32.lt_u ${local('bin')} ${local('bins')}) (then`,
      assign('bin', `(i32.add ${local('counts')} (i32.shl ${local('bin')} (i32.const 2)))`),
      `(i32.store ${local('bin')} (i32.add (i32.load ${local('bin')}) (i32.const 1)))))`,
    ],
  },
} satisfies Record<string, Kernel>;

export type KernelName = keyof typeof KERNELS;

const parameters = (names: string | undefined, type: string): string =>
  (names?.split(' ') ?? []).map((name) => `(param $${name} ${type})`).join(' ');

const textOf = ([name, { takes, body, stride = 16 }]: [string, Kernel]): string => `
  (func (export "${name}") ${parameters(`bytes ${takes[0]}`, 'i32')} ${parameters(takes[1], 'f32')} (result f64)
    (local $at i32) (local $bin i32) (local $lanes v128) (local $total v128)
    (if ${local('bytes')} (then (loop $next
      ${body.join('\n')}
      ${assign('at', `(i32.add ${local('at')} (i32.const ${stride}))`)}
      (br_if $next (i32.lt_u ${local('at')} ${local('bytes')})))))
    (f64.add (f64x2.extract_lane 0 ${local('total')}) (f64x2.extract_lane 1 ${local('total')})))`;

export const MOST_PAGES = 2 ** 15;

export const kernelText = (): string =>
  `(module (import "scratch" "memory" (memory 1 ${MOST_PAGES} shared)) ${Object.entries(KERNELS).map(textOf).join('')})`;
