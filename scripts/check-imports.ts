import { readdirSync, readFileSync } from 'node:fs';
import { layoutProblems } from './import-rules.ts';

const files = ['lib', 'functions', 'infra'].flatMap((folder) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.ts'))
    .map((name) => `${folder}/${name.replaceAll('\\', '/')}`),
);
const problems = layoutProblems(new Map(files.map((file) => [file, readFileSync(file, 'utf8')])));

console.log(problems.length > 0 ? problems.join('\n') : `Imports point one way in ${files.length} files.`);
process.exitCode = problems.length > 0 ? 1 : 0;
