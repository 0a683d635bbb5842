import type { Settings } from '../../core/runs/settings.ts';
import type { SandboxOffer } from '../../platform/sandbox/sandbox.ts';
import { ShellSettings } from './settings.ts';

/** A system has a thousand commands. The model is told of these, and takes the usual Unix tools for granted. */
const NOTABLE_PROGRAMS =
  'python3 node git curl sqlite3 zip unzip ffmpeg convert pandoc pdftotext libreoffice gh gcc go java ruby'.split(
    ' ',
  );
const NOTABLE_MODULES =
  'pandas numpy scipy matplotlib openpyxl xlsxwriter docx pptx pypdf reportlab PIL requests httpx bs4 lxml yaml'.split(
    ' ',
  );

export const SIMULATED =
  'Run a command in a simulated shell that has only the workspace: grep, sed, awk, jq, find, mv and the like, and curl for your services. No Python or Node, and no state between calls.';

export function describeBash(offer: SandboxOffer, settings: Settings): string {
  if ('unavailable' in offer) return SIMULATED;
  const { programs, pythonModules } = offer.toolset;
  const { pipIndex, npmRegistry } = settings.of(ShellSettings);
  const modules = NOTABLE_MODULES.filter((name) => pythonModules.includes(name));
  const installers = [
    pipIndex && programs.includes('pip') && '`pip install`',
    npmRegistry && programs.includes('npm') && '`npm install`',
  ].filter(Boolean);
  return [
    `Run a bash command in the workspace, in a Linux sandbox with ${['the usual tools', ...NOTABLE_PROGRAMS.filter((name) => programs.includes(name))].join(', ')}.`,
    programs.includes('python3') && `Python has ${['its standard library', ...modules].join(', ')}.`,
    installers.length > 0
      ? `What you add with ${installers.join(' or ')} stays.`
      : 'Nothing can be installed.',
    'Files outside the workspace, and processes, end with the command. The network reaches only your services.',
  ]
    .filter(Boolean)
    .join(' ');
}
