// What a file's name says of it. The service needs this much, and loads no reader.
import path from 'node:path';

/** Raise it when any reader gives other text for the same bytes, so that kept texts are made again. */
export const READER_VERSION = 4;

export const MAX_DOCUMENT_BYTES = 1e9;
/** Of a file of text, of the parts with text that an archive unpacks to, and of the text made from either. */
export const MAX_TEXT_BYTES = 100e6;

export const extensionOf = (file: string): string => path.extname(file).toLowerCase().slice(1);

const WITHOUT_TEXT: Readonly<Record<string, string>> = {
  'is sound or video; add a transcript of it instead':
    'aac aif aiff avi flac m4a m4v mkv mov mp3 mp4 mpg ogg opus wav webm wma wmv',
  'is an archive; unpack it first': '7z bz2 dmg gz iso jar rar tar tgz xz zip zst',
  'is a program or its data, not a document':
    'a class db dll dylib exe gguf icns ico npy o onnx otf pt pyc safetensors so sqlite ttf wasm woff woff2',
};

/** Why a file of this name is not worth opening, when it is met in a folder. */
export const whyUnsupported = (file: string): string | undefined =>
  Object.entries(WITHOUT_TEXT).find(([, extensions]) => extensions.split(' ').includes(extensionOf(file)))?.[0];
