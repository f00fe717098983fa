import { closeSync, openSync, readSync } from 'node:fs';

/** @type {Record<string, Record<number, string>>} */
const PROCESSORS = {
  linux: { 0x03: 'ia32', 0x28: 'arm', 0x3e: 'x64', 0xb7: 'arm64' },
  darwin: { 0x01000007: 'x64', 0x0100000c: 'arm64' },
  win32: { 0x014c: 'ia32', 0x8664: 'x64', 0xaa64: 'arm64' },
};

const ELF = 0x464c457f;
const MACH_O = [0xfeedfacf, 0xfeedface];
const MACH_O_UNIVERSAL = 0xbebafeca;
const DOS = 0x5a4d;
const PE = 0x4550;

/**
 * @param {string} file
 * @param {number} position
 * @returns 64 bytes, with zeros past the end
 */
function bytesAt(file, position) {
  const [bytes, descriptor] = [Buffer.alloc(64), openSync(file, 'r')];
  try {
    readSync(descriptor, bytes, { position });
    return bytes;
  } finally {
    closeSync(descriptor);
  }
}

/**
 * @param {string} os
 * @param {number} code
 */
const named = (os, code) => `${os} ${PROCESSORS[os]?.[code] ?? `processor ${code}`}`;

/**
 * What a program or a library runs on, such as "darwin arm64", by its header. Undefined for any other file.
 * @param {string} file
 */
export function platformOf(file) {
  const header = bytesAt(file, 0);
  const magic = header.readUInt32LE(0);
  if (magic === ELF) return named('linux', header.readUInt16LE(18));
  if (MACH_O.includes(magic)) return named('darwin', header.readUInt32LE(4));
  if (magic === MACH_O_UNIVERSAL) return 'darwin universal';
  if (header.readUInt16LE(0) !== DOS) return undefined;
  const second = bytesAt(file, header.readUInt32LE(0x3c));
  return second.readUInt32LE(0) === PE ? named('win32', second.readUInt16LE(4)) : undefined;
}
