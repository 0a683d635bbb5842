import { copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';
import {
  BASE_IMAGE,
  DEBIAN_PACKAGES,
  IMAGE_TOOLSET,
  PYTHON_PACKAGES,
} from '../lib/platform/aws/microvms/image.ts';
import { DOOR_PORT } from '../lib/platform/sandbox/door-protocol.ts';

const ROOT = fileURLToPath(new URL('..', import.meta.url));

const RUNNER_FILES = ['runner.js', 'runner-preload.cjs', 'runner-fallback.js', 'just-bash.js'];

/** Matplotlib tries each font of this list for a character, and DejaVu has no Chinese. */
const CHART_FONTS = 'DejaVu Sans, WenQuanYi Micro Hei';

function dockerfile(): string {
  const { programs, pythonModules } = IMAGE_TOOLSET;
  return `FROM ${BASE_IMAGE}
RUN apt-get update \\
 && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends ${Object.keys(DEBIAN_PACKAGES).join(' ')} \\
 && rm -rf /var/lib/apt/lists/*
RUN pip install --no-cache-dir --break-system-packages --only-binary :all: ${Object.keys(PYTHON_PACKAGES).join(' ')}
RUN sed -i 's/^#font.family:.*/font.family: ${CHART_FONTS}/' /usr/local/lib/python3*/dist-packages/matplotlib/mpl-data/matplotlibrc
RUN for name in ${programs.join(' ')}; do which "$name" >/dev/null || { echo "The image lacks $name."; exit 1; }; done \\
 && python3 -c 'import ${pythonModules.join(', ')}'
COPY package.json door.js ${RUNNER_FILES.join(' ')} /opt/wakeful/
CMD ["node", "/opt/wakeful/door.js", "0.0.0.0", "${DOOR_PORT}"]
`;
}

/** Writes all that Lambda builds the image from: the Dockerfile, the door, and the runner that the door starts. */
export function writeImageSource(folder: string): void {
  buildSync({
    absWorkingDir: ROOT,
    entryPoints: { door: 'lib/platform/sandbox/door-main.ts' },
    outdir: folder,
    bundle: true,
    platform: 'node',
    target: 'node20.19',
    format: 'esm',
    banner: {
      js: "import { createRequire as makeRequire } from 'node:module'; const require = makeRequire(import.meta.url);",
    },
  });
  for (const name of RUNNER_FILES) copyFileSync(join(ROOT, 'dist', name), join(folder, name));
  const manifest = { type: 'module', imports: { '#runner': './runner.js' } };
  writeFileSync(join(folder, 'package.json'), JSON.stringify(manifest));
  writeFileSync(join(folder, 'Dockerfile'), dockerfile());
}
