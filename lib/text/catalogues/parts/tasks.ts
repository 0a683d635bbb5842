export const en = {};

export const hans: Record<keyof typeof en, string> = {};

export const hant: Record<keyof typeof en, string> = {};
