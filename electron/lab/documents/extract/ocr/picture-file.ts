import { readFile, stat } from 'node:fs/promises';
import { createCanvas, loadImage, type Canvas, type Image } from '@napi-rs/canvas';
import { imageDimensionsFromData } from 'image-dimensions';
import { formatBytes } from '../../../wording.ts';
import { MAX_PICTURE_BYTES, MAX_PIXELS } from '../pdf/limits.ts';

export async function openPicture(file: string): Promise<Image> {
  const { size } = await stat(file);
  const remedy = 'save a smaller copy';
  if (size > MAX_PICTURE_BYTES)
    throw new Error(
      `${file} has ${formatBytes(size)}, over the limit of ${formatBytes(MAX_PICTURE_BYTES)}; ${remedy}.`,
    );
  const bytes = await readFile(file);
  const damaged = `${file} is damaged, or is not a PNG or JPEG picture; save it again as one.`;
  const { width, height } = imageDimensionsFromData(bytes) ?? {};
  if (!width || !height) throw new Error(damaged);
  if (width * height > MAX_PIXELS)
    throw new Error(
      `${file} has ${width} × ${height} pixels, over the limit of ${MAX_PIXELS / 1e6} million; ${remedy}.`,
    );
  return loadImage(bytes).catch((error: unknown) => {
    throw new Error(damaged, { cause: error });
  });
}

/** On white, where the picture is transparent. */
export function drawPicture(image: Image, scale: number): Canvas {
  const canvas = createCanvas(Math.ceil(image.width * scale), Math.ceil(image.height * scale));
  const context = canvas.getContext('2d');
  context.fillStyle = 'white';
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.imageSmoothingQuality = 'high';
  context.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas;
}
