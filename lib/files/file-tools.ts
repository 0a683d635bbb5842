import type { Feature } from '../runs/feature.ts';
import { ls, read } from './read-tools.ts';
import { deleteFile, edit, write } from './write-tools.ts';

export const fileTools: Feature = { name: 'files', tools: [read, write, edit, ls, deleteFile] };
