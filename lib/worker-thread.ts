// The program of each worker thread. Whatever these modules import at their top is loaded when a thread starts.
import { pdfCheck } from './attachments/pdf.ts';
import { serveTasks } from './platform/threads.ts';

export default serveTasks([pdfCheck]);
