import type { OperatorProfile } from '../platform/operator-profile.ts';

type Brand = OperatorProfile['brand'];
type Rgb = number[];

/** What WCAG asks of text. The accent is text on the tint, which is the hardest of its backgrounds. */
const LEAST_CONTRAST = 4.6;

/** Returns one of the web app's files with the operator's name, colour or icon in it. */
export async function branded(file: string, body: Buffer, { name, color, icon }: Brand): Promise<Buffer> {
  if (file === 'index.html' && name) {
    const escaped = name.replace(/[&<>"]/g, (mark) => `&#${mark.charCodeAt(0)};`);
    return Buffer.from(body.toString().replaceAll('Wakeful', () => escaped));
  }
  if (file === 'manifest.webmanifest' && name)
    return Buffer.from(JSON.stringify({ ...JSON.parse(body.toString()), name, description: undefined }));
  if (file === 'app.css' && color) return Buffer.from(`${body}\n${coloursOf(color)}`);
  if (!file.startsWith('icon') || !icon) return body;

  const size = file === 'icon-512.png' ? 512 : 192;
  const { default: sharp } = await import('sharp');
  return sharp(icon).resize(size, size, { fit: 'contain', background: '#0000' }).png().toBuffer();
}

/** The colour is made darker for the light theme, and lighter for the dark one, until text in it can be read. */
function coloursOf(color: string): string {
  const rgb = [1, 3, 5].map((at) => Number.parseInt(color.slice(at, at + 2), 16));
  const theme = (page: Rgb, ink: Rgb) => {
    const tint = mix(page, rgb, 0.12);
    const shades = Array.from({ length: 21 }, (_, step) => mix(rgb, ink, step / 20));
    const accent = shades.find((shade) => contrast(shade, tint) >= LEAST_CONTRAST) ?? ink;
    return `:root{--accent:rgb(${accent});--tint:rgb(${tint})}`;
  };
  return `${theme([240, 237, 230], [0, 0, 0])}@media (prefers-color-scheme:dark){${theme([42, 44, 54], [255, 255, 255])}}`;
}

const mix = (from: Rgb, to: Rgb, share: number): Rgb =>
  from.map((value, at) => Math.round(value + ((to[at] ?? 0) - value) * share));

function contrast(one: Rgb, other: Rgb): number {
  const lights = [one, other].map((rgb) => {
    const [red = 0, green = 0, blue = 0] = rgb.map((value) =>
      value <= 10 ? value / 3294 : ((value / 255 + 0.055) / 1.055) ** 2.4,
    );
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  });
  return Math.max(...lights) / Math.min(...lights);
}
