import { contentCheck } from './content.ts';
import { pageConversion } from './markdown.ts';

export const THREAD_TASKS = [contentCheck, pageConversion];
