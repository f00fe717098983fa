// The kernel's vector instructions in two widths, as iced-x86 names their encodings.
export const INSTRUCTION_SETS = {
  avx512: {
    lanes: 16,
    tileVectors: 4,
    dotColumns: 4,
    register: 'ZMM',
    halfRegister: 'YMM',
    load: 'EVEX_Vmovups_zmm_k1z_zmmm512',
    store: 'EVEX_Vmovups_zmmm512_k1z_zmm',
    zero: 'EVEX_Vpxord_zmm_k1z_zmm_zmmm512b32',
    broadcast: 'EVEX_Vbroadcastss_zmm_k1z_xmmm32',
    multiplyAdd: 'EVEX_Vfmadd231ps_zmm_k1z_zmm_zmmm512b32_er',
    multiply: 'EVEX_Vmulps_zmm_k1z_zmm_zmmm512b32_er',
    broadcastHalf: 'EVEX_Vpbroadcastw_ymm_k1z_xmmm16',
    fromHalves: 'EVEX_Vcvtph2ps_zmm_k1z_ymmm256_sae',
    fromBytes: 'EVEX_Vpmovsxbd_zmm_k1z_xmmm128',
    fromIntegers: 'EVEX_Vcvtdq2ps_zmm_k1z_zmmm512b32_er',
  },
  avx2: {
    lanes: 8,
    tileVectors: 2,
    dotColumns: 2,
    register: 'YMM',
    halfRegister: 'XMM',
    load: 'VEX_Vmovups_ymm_ymmm256',
    store: 'VEX_Vmovups_ymmm256_ymm',
    zero: 'VEX_Vxorps_ymm_ymm_ymmm256',
    broadcast: 'VEX_Vbroadcastss_ymm_m32',
    multiplyAdd: 'VEX_Vfmadd231ps_ymm_ymm_ymmm256',
    multiply: 'VEX_Vmulps_ymm_ymm_ymmm256',
    broadcastHalf: 'VEX_Vpbroadcastw_ymm_xmmm16',
    fromHalves: 'VEX_Vcvtph2ps_ymm_xmmm128',
    fromBytes: 'VEX_Vpmovsxbd_ymm_xmmm64',
    fromIntegers: 'VEX_Vcvtdq2ps_ymm_ymmm256',
  },
} as const;

export type InstructionSet = (typeof INSTRUCTION_SETS)[keyof typeof INSTRUCTION_SETS];
