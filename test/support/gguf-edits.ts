import { readGguf } from '../../native/ggml/gguf-reader.ts';
import { encodeGguf } from '../../native/ggml/gguf-writer.ts';
import { bytesOfPieces } from './scratch.ts';

/** As the writer takes it. */
function typed(key, value) {
  if (Array.isArray(value)) return typeof value[0] === 'string' ? value : Int32Array.from(value);
  return /epsilon|freq_base|alpha/.test(key) ? { float: value } : value;
}

/** The bytes of a GGUF like this one, with some keys set and its tensors changed. */
export async function editedGguf(file, keys = {}, changeTensors = (tensors) => tensors) {
  const { metadata, tensors } = await readGguf(file);
  const kept = Object.entries(metadata).flatMap(([key, value]) =>
    key.includes('.') ? [[key, typed(key, value)]] : [],
  );
  return bytesOfPieces(encodeGguf({ ...Object.fromEntries(kept), ...keys }, changeTensors([...tensors.values()])));
}
