import type { Facts } from '../../core/accounts/trail.ts';
import { columns } from '../print.ts';

/** A titled table, with a column for each field that any of its rows has. */
export function tableOf(name: string, rows: Facts[]): string[] {
  const title = name.replace(/[A-Z]/g, ' $&').toUpperCase();
  if (rows.length === 0) return [`${title}: none`, ''];
  const fields = [
    ...new Set(rows.flatMap((row) => Object.keys(row).filter((field) => row[field] !== undefined))),
  ];
  return [
    title,
    ...columns([fields, ...rows.map((row) => fields.map((field) => String(row[field] ?? '-')))]),
    '',
  ];
}
