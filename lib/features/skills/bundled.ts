import createSkill from './bundled/create-skill.md';
import dailyBrief from './bundled/daily-brief.md';
import dataAndDocuments from './bundled/data-and-documents.md';
import inboxTriage from './bundled/inbox-triage.md';
import meetingPrep from './bundled/meeting-prep.md';
import research from './bundled/research.md';
import tidyMemory from './bundled/tidy-memory.md';
import weeklyReport from './bundled/weekly-report.md';

const FILES = new Map([
  ['create-skill/SKILL.md', createSkill],
  ['daily-brief/SKILL.md', dailyBrief],
  ['data-and-documents/SKILL.md', dataAndDocuments],
  ['inbox-triage/SKILL.md', inboxTriage],
  ['meeting-prep/SKILL.md', meetingPrep],
  ['research/SKILL.md', research],
  ['tidy-memory/SKILL.md', tidyMemory],
  ['weekly-report/SKILL.md', weeklyReport],
]);

export const BUNDLED = new Map([...FILES].map(([path, text]) => [path, Buffer.from(text)]));
