/** ggml's id, values per block and bytes per block. A table, so that files can be checked without native code. */
const LAYOUTS = {
  f32: [0, 1, 4],
  f16: [1, 1, 2],
  q4_0: [2, 32, 18],
  q4_1: [3, 32, 20],
  q5_0: [6, 32, 22],
  q5_1: [7, 32, 24],
  q8_0: [8, 32, 34],
  q2_k: [10, 256, 84],
  q3_k: [11, 256, 110],
  q4_k: [12, 256, 144],
  q5_k: [13, 256, 176],
  q6_k: [14, 256, 210],
  iq2_xxs: [16, 256, 66],
  iq2_xs: [17, 256, 74],
  iq3_xxs: [18, 256, 98],
  iq1_s: [19, 256, 50],
  iq4_nl: [20, 32, 18],
  iq3_s: [21, 256, 110],
  iq2_s: [22, 256, 82],
  iq4_xs: [23, 256, 136],
  i32: [26, 1, 4],
  iq1_m: [29, 256, 56],
  bf16: [30, 1, 2],
  tq1_0: [34, 256, 54],
  tq2_0: [35, 256, 66],
  mxfp4: [39, 32, 17],
  nvfp4: [40, 64, 36],
  q1_0: [41, 128, 18],
  q2_0: [42, 64, 18],
} as const;

export type TensorType = keyof typeof LAYOUTS;

export const TENSOR_TYPES = Object.keys(LAYOUTS) as TensorType[];

export const typeId = (type: TensorType): number => LAYOUTS[type][0];
export const blockLength = (type: TensorType): number => LAYOUTS[type][1];
export const blockBytes = (type: TensorType): number => LAYOUTS[type][2];
export const isQuantised = (type: TensorType): boolean => blockLength(type) > 1;
export const typeWithId = (id: number): TensorType | undefined => TENSOR_TYPES.find((type) => typeId(type) === id);

export const elementCount = (shape: readonly number[]): number => shape.reduce((count, size) => count * size, 1);

export const byteSize = (type: TensorType, shape: readonly number[]): number =>
  (elementCount(shape) / blockLength(type)) * blockBytes(type);
