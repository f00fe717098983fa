import koffi from 'koffi';

export type Pointer = bigint;
type P = Pointer;
type NativeFunction<A extends unknown[], R> = (...args: A) => R;
type Four = [number, number, number, number];
type RopeArguments = [P, P, P, P | null, number, number, number, number, number, number, number, number, number];

/** Paths of the libraries of one flavour of llama.cpp. */
export interface LibraryPaths {
  readonly base: string;
  readonly registry: string;
  readonly llama: string;
}

const InitParams = koffi.struct({ size: 'size_t', buffer: 'void *', noAlloc: 'bool' });

const TypeTraits = koffi.struct({
  name: 'void *',
  blockLength: 'int64_t',
  interleave: 'int64_t',
  blockBytes: 'size_t',
  quantised: 'bool',
  toFloat: 'void *',
});

// source: llama_model_quantize_params in llama.h
const QuantiseParams = koffi.struct({
  threads: 'int32_t',
  fileType: 'int',
  outputType: 'int',
  embeddingType: 'int',
  flags: koffi.array('bool', 6, 'Array'),
  pointers: koffi.array('void *', 4, 'Array'),
  maxBufferBytes: 'size_t',
});

interface QuantiseParams {
  threads: number;
  fileType: number;
  maxBufferBytes: number;
}

const SetThreads = koffi.proto('void', ['void *', 'int']);
const ToFloat = koffi.proto('void', ['void *', 'void *', 'int64_t']);

const C_TYPES: Readonly<Record<string, string>> = {
  p: 'void *',
  i: 'int',
  l: 'int64_t',
  z: 'size_t',
  f: 'float',
  b: 'bool',
  s: 'const char *',
  v: 'void',
};

/** Declares functions by a signature of one letter a type: `p:ppf` returns a pointer from two pointers and a float. */
function declarer(path: string) {
  const library = koffi.load(path);
  const cType = (letter: string): string => C_TYPES[letter] ?? letter;
  return {
    library,
    declare: <A extends unknown[], R = P>(name: string, signature: string): NativeFunction<A, R> =>
      library.func(name, cType(signature.charAt(0)), Array.from(signature.slice(2), cType)),
  };
}

function bindOperations(path: string) {
  const { declare } = declarer(path);
  const unary = (name: string) => declare<[P, P]>(name, 'p:pp');
  const binary = (name: string) => declare<[P, P, P]>(name, 'p:ppp');
  return {
    newTensor: declare<[P, number, ...Four]>('ggml_new_tensor_4d', 'p:pillll'),
    view: declare<[P, P, ...Four, ...Four]>('ggml_view_4d', 'p:ppllllzzzz'),
    reshape: declare<[P, P, ...Four]>('ggml_reshape_4d', 'p:ppllll'),
    permute: declare<[P, P, ...Four]>('ggml_permute', 'p:ppiiii'),
    cont: unary('ggml_cont'),
    sqr: unary('ggml_sqr'),
    sqrt: unary('ggml_sqrt'),
    log: unary('ggml_log'),
    exp: unary('ggml_exp'),
    softplus: unary('ggml_softplus'),
    mean: unary('ggml_mean'),
    sumRows: unary('ggml_sum_rows'),
    argmax: unary('ggml_argmax'),
    topK: declare<[P, P, number]>('ggml_top_k', 'p:ppi'),
    add: binary('ggml_add'),
    addInPlace: binary('ggml_add_inplace'),
    sub: binary('ggml_sub'),
    mul: binary('ggml_mul'),
    div: binary('ggml_div'),
    copy: binary('ggml_cpy'),
    mulMat: binary('ggml_mul_mat'),
    getRows: binary('ggml_get_rows'),
    swiglu: binary('ggml_swiglu_split'),
    siluBack: binary('ggml_silu_back'),
    setRows: declare<[P, P, P, P]>('ggml_set_rows', 'p:pppp'),
    scale: declare<[P, P, number, number]>('ggml_scale_bias', 'p:ppff'),
    rmsNorm: declare<[P, P, number]>('ggml_rms_norm', 'p:ppf'),
    rmsNormBack: declare<[P, P, P, number]>('ggml_rms_norm_back', 'p:pppf'),
    softMax: declare<[P, P, P | null, number, number]>('ggml_soft_max_ext', 'p:pppff'),
    softMaxBack: declare<[P, P, P, number, number]>('ggml_soft_max_ext_back', 'p:pppff'),
    rope: declare<RopeArguments>('ggml_rope_ext', 'p:ppppiiiffffff'),
    ropeBack: declare<RopeArguments>('ggml_rope_ext_back', 'p:ppppiiiffffff'),
    flashAttention: declare<[P, P, P, P, P, number, number, number]>('ggml_flash_attn_ext', 'p:pppppfff'),
    setFlashPrecision: declare<[P, number], undefined>('ggml_flash_attn_ext_set_prec', 'v:pi'),
    adamW: declare<[P, P, P, P, P, P]>('ggml_opt_step_adamw', 'p:pppppp'),
    markParameter: declare<[P], undefined>('ggml_set_param', 'v:p'),
    custom: declare<[P, number, ...Four, BigUint64Array, number, P, number, P]>('ggml_custom_4d', 'p:pillllpipip'),
    setPrecision: declare<[P, number], undefined>('ggml_mul_mat_set_prec', 'v:pi'),
  };
}

function bindGraphs(path: string) {
  const { library, declare } = declarer(path);
  const init: (params: { size: number; buffer: null; noAlloc: true }) => P = library.func('ggml_init', 'void *', [
    InitParams,
  ]);
  return {
    /** A context holds descriptions of tensors only; their data lives in backend buffers. */
    newContext: (size: number): P => init({ size, buffer: null, noAlloc: true }),
    freeContext: declare<[P], undefined>('ggml_free', 'v:p'),
    tensorOverhead: declare<[], number>('ggml_tensor_overhead', 'z:'),
    graphOverhead: declare<[number, boolean], number>('ggml_graph_overhead_custom', 'z:zb'),
    newGraph: declare<[P, number, boolean]>('ggml_new_graph_custom', 'p:pzb'),
    expand: declare<[P, P], undefined>('ggml_build_forward_expand', 'v:pp'),
    markInput: declare<[P], undefined>('ggml_set_input', 'v:p'),
    markOutput: declare<[P], undefined>('ggml_set_output', 'v:p'),
    newAllocator: declare<[P]>('ggml_gallocr_new', 'p:p'),
    freeAllocator: declare<[P], undefined>('ggml_gallocr_free', 'v:p'),
    reserve: declare<[P, P], boolean>('ggml_gallocr_reserve', 'b:pp'),
    allocateGraph: declare<[P, P], boolean>('ggml_gallocr_alloc_graph', 'b:pp'),
    allocatorBytes: declare<[P, number], number>('ggml_gallocr_get_buffer_size', 'z:pi'),
    compute: declare<[P, P], number>('ggml_backend_graph_compute', 'i:pp'),
    supports: declare<[P, P], boolean>('ggml_backend_supports_op', 'b:pp'),
  };
}

function bindBuffers(path: string) {
  const { declare } = declarer(path);
  type Transfer = [P, ArrayBufferView, number, number];
  return {
    bufferType: declare<[P]>('ggml_backend_get_default_buffer_type', 'p:p'),
    alignment: declare<[P], number>('ggml_backend_buft_get_alignment', 'z:p'),
    placedSize: declare<[P, P], number>('ggml_backend_buft_get_alloc_size', 'z:pp'),
    newBuffer: declare<[P, number], P | null>('ggml_backend_buft_alloc_buffer', 'p:pz'),
    freeBuffer: declare<[P], undefined>('ggml_backend_buffer_free', 'v:p'),
    clearBuffer: declare<[P, number], undefined>('ggml_backend_buffer_clear', 'v:pi'),
    bufferBase: declare<[P]>('ggml_backend_buffer_get_base', 'p:p'),
    place: declare<[P, P, P], number>('ggml_backend_tensor_alloc', 'i:ppp'),
    upload: declare<Transfer, undefined>('ggml_backend_tensor_set', 'v:ppzz'),
    download: declare<Transfer, undefined>('ggml_backend_tensor_get', 'v:ppzz'),
  };
}

function bindDevices(paths: LibraryPaths) {
  const { declare } = declarer(paths.base);
  const registry = declarer(paths.registry);
  const registration = declare<[P]>('ggml_backend_dev_backend_reg', 'p:p');
  const procedure = declare<[P, string], P | null>('ggml_backend_reg_get_proc_address', 'p:ps');
  const memory = declare<[P, BigUint64Array, BigUint64Array], undefined>('ggml_backend_dev_memory', 'v:ppp');
  const registrationName = declare<[P], string>('ggml_backend_reg_name', 's:p');
  return {
    deviceCount: registry.declare<[], number>('ggml_backend_dev_count', 'z:'),
    deviceAt: registry.declare<[number]>('ggml_backend_dev_get', 'p:z'),
    deviceDescription: declare<[P], string>('ggml_backend_dev_description', 's:p'),
    deviceKind: declare<[P], number>('ggml_backend_dev_type', 'i:p'),
    deviceBackendName: (device: P): string => registrationName(registration(device)),
    deviceMemory(device: P): { free: number; total: number } {
      const [free, total] = [new BigUint64Array(1), new BigUint64Array(1)];
      memory(device, free, total);
      return { free: Number(free[0]), total: Number(total[0]) };
    },
    openBackend: declare<[P, null], P | null>('ggml_backend_dev_init', 'p:pp'),
    freeBackend: declare<[P], undefined>('ggml_backend_free', 'v:p'),
    setThreads(device: P, backend: P, threads: number): void {
      const set = procedure(registration(device), 'ggml_backend_set_n_threads');
      if (set) koffi.call(set, SetThreads, backend, threads);
    },
  };
}

function bindQuantisation(paths: LibraryPaths) {
  const { declare } = declarer(paths.base);
  const traits = declare<[number]>('ggml_get_type_traits', 'p:i');
  const dequantiser = (type: number) => (koffi.decode(traits(type), TypeTraits) as { toFloat: P | null }).toFloat;
  const llama = declarer(paths.llama).library;
  const quantiseDefaults: () => QuantiseParams = llama.func('llama_model_quantize_default_params', QuantiseParams, []);
  const quantiseModel: (from: string, to: string, params: QuantiseParams) => number = llama.func(
    'llama_model_quantize',
    'uint32_t',
    ['const char *', 'const char *', koffi.pointer(QuantiseParams)],
  );
  return {
    blockLength: declare<[number], number>('ggml_blck_size', 'l:i'),
    blockBytes: declare<[number], number>('ggml_type_size', 'z:i'),
    quantise: declare<[number, Float32Array, Uint8Array, number, number, number, null], number>(
      'ggml_quantize_chunk',
      'z:ipplllp',
    ),
    dequantiser,
    dequantise(type: number, blocks: Uint8Array, values: Float32Array): void {
      koffi.call(dequantiser(type), ToFloat, blocks, values, values.length);
    },
    quantiseModel: (from: string, to: string, options: QuantiseParams): boolean =>
      quantiseModel(from, to, { ...quantiseDefaults(), ...options }) === 0,
  };
}

export function bindGgml(paths: LibraryPaths) {
  return {
    ...bindOperations(paths.base),
    ...bindGraphs(paths.base),
    ...bindBuffers(paths.base),
    ...bindDevices(paths),
    ...bindQuantisation(paths),
  };
}

export type Ggml = ReturnType<typeof bindGgml>;
