// The program of each worker thread. Whatever these modules import at their top is loaded when a thread starts.
import { pdfCheck } from './attachments/pdf.ts';
import { toolScoring } from './connectors/mcp/ranking.ts';
import { changeNeed } from './connectors/shell/change-needs.ts';
import { shellCommand } from './connectors/shell/command-task.ts';
import { contentCheck } from './connectors/web/content.ts';
import { pageConversion } from './connectors/web/markdown.ts';
import { serveTasks } from './platform/threads.ts';

export default serveTasks([pdfCheck, shellCommand, changeNeed, contentCheck, pageConversion, toolScoring]);
