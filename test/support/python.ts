import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';

/** Installs the requirements into a virtual environment, unless it has them. Returns its interpreter. */
export function pythonWith(requirements: string, folder: string) {
  const [python, installed] = [resolve(folder, 'bin/python'), resolve(folder, 'installed.txt')];
  const wanted = readFileSync(requirements, 'utf8');
  if (!existsSync(installed) || readFileSync(installed, 'utf8') !== wanted) {
    console.error(`Installing ${requirements} into ${folder}/ …`);
    execFileSync('python3', ['-m', 'venv', '--clear', folder], { stdio: 'inherit' });
    execFileSync(python, ['-m', 'pip', 'install', '--quiet', '-r', requirements], { stdio: 'inherit' });
    writeFileSync(installed, wanted);
  }
  return python;
}
