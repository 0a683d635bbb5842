export const en = {
  'call.use': 'Use “{tool}”',
  'call.argument': '{name}: {value}',
  'call.yes': 'yes',
  'call.no': 'no',
  'call.nothing': 'nothing',
  'call.cut': 'Some of this is too long to show here. Read the full details before you decide.',
};

export const hans: Record<keyof typeof en, string> = {
  'call.use': '使用“{tool}”',
  'call.argument': '{name}：{value}',
  'call.yes': '是',
  'call.no': '否',
  'call.nothing': '无',
  'call.cut': '部分内容太长，这里没有显示完整。请先查看完整详情，再做决定。',
};

export const hant: Record<keyof typeof en, string> = {
  'call.use': '使用「{tool}」',
  'call.argument': '{name}：{value}',
  'call.yes': '是',
  'call.no': '否',
  'call.nothing': '無',
  'call.cut': '部分內容太長，這裡沒有完整顯示。請先查看完整內容，再做決定。',
};
