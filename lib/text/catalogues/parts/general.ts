export const en = {
  'notice.feature_failed': 'A part of me did not work just now, so this answer may be missing something.',
};

export const hans: Record<keyof typeof en, string> = {
  'notice.feature_failed': '我有一项功能刚才出了问题，这次的回答可能不完整。',
};

export const hant: Record<keyof typeof en, string> = {
  'notice.feature_failed': '我有一項功能剛才出了問題，這次的回答可能不完整。',
};
