import { Fault } from '../../platform/fault.ts';

/** A larger photo costs more tokens, and shows the model little more. */
const LONG_EDGE = 1568;
const MAX_PIXELS = 210_000_000;

/** The Messages API takes 5 MB in base64. */
const MAX_PNG_BYTES = 2_000_000;

export interface Photo {
  type: 'image/png' | 'image/jpeg';
  body: Buffer;
}

/**
 * Decodes a photo whole and encodes it anew: upright, scaled, and without its metadata, which may say where it was
 * taken.
 */
export async function scalePhoto(given: Buffer, maxPngBytes = MAX_PNG_BYTES): Promise<Photo> {
  const { default: sharp } = await import('sharp');
  sharp.cache(false);
  try {
    const image = sharp(given, { limitInputPixels: false, failOn: 'error' }).timeout({ seconds: 20 });
    const { width, height, format } = await image.metadata();
    if (width * height > MAX_PIXELS)
      throw new Fault('too_large', `it is ${width} by ${height}, and the limit is ${MAX_PIXELS} pixels.`);

    image
      .autoOrient()
      .resize(LONG_EDGE, LONG_EDGE, { fit: 'inside', withoutEnlargement: true })
      .flatten({ background: 'white' });

    // JPEG blurs the text of a screenshot.
    const png = format === 'png' ? await image.clone().png().toBuffer() : undefined;
    if (png && png.length <= maxPngBytes) return { type: 'image/png', body: png };
    return { type: 'image/jpeg', body: await image.jpeg({ quality: 85 }).toBuffer() };
  } catch (cause) {
    if (cause instanceof Fault) throw cause;
    throw new Fault('invalid_request', 'the picture is damaged.', { cause });
  }
}
