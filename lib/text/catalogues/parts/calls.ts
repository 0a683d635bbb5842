export const en = {
  'call.use': 'Use “{tool}”',
  'call.argument': '{name}: {value}',
  'call.yes': 'yes',
  'call.no': 'no',
  'call.nothing': 'nothing',
};

export const hans: Record<keyof typeof en, string> = {
  'call.use': '使用“{tool}”',
  'call.argument': '{name}：{value}',
  'call.yes': '是',
  'call.no': '否',
  'call.nothing': '无',
};

export const hant: Record<keyof typeof en, string> = {
  'call.use': '使用「{tool}」',
  'call.argument': '{name}：{value}',
  'call.yes': '是',
  'call.no': '否',
  'call.nothing': '無',
};
