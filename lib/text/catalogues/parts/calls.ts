export const en = {
  'call.use': 'Use “{tool}”',
  'call.argument': '{name}: {value}',
  'call.name': '{key, select, url {address} other {{name}}}',
  'call.yes': 'yes',
  'call.no': 'no',
  'call.nothing': 'nothing',
  'call.cut': 'Some of this is too long to show here. Read the full details before you decide.',
};

export const hans: Record<keyof typeof en, string> = {
  'call.use': '使用“{tool}”',
  'call.argument': '{name}：{value}',
  'call.name': `{key, select,
    to {收件人} cc {抄送} bcc {密送} from {发件人} recipient {收件人}
    recipients {收件人} subject {主题} body {正文} text {文字} message {消息}
    content {内容} title {标题} description {说明} name {名称} url {网址}
    path {路径} query {查询} date {日期} start {开始} end {结束}
    location {地点} attendees {参与者} attachments {附件} channel {频道} amount {金额}
    other {{name}}}`,
  'call.yes': '是',
  'call.no': '否',
  'call.nothing': '无',
  'call.cut': '部分内容太长，这里没有显示完整。请先查看完整详情，再做决定。',
};

export const hant: Record<keyof typeof en, string> = {
  'call.use': '使用「{tool}」',
  'call.argument': '{name}：{value}',
  'call.name': `{key, select,
    to {收件者} cc {副本} bcc {密件副本} from {寄件者} recipient {收件者}
    recipients {收件者} subject {主旨} body {內文} text {文字} message {訊息}
    content {內容} title {標題} description {說明} name {名稱} url {網址}
    path {路徑} query {查詢} date {日期} start {開始} end {結束}
    location {地點} attendees {參與者} attachments {附件} channel {頻道} amount {金額}
    other {{name}}}`,
  'call.yes': '是',
  'call.no': '否',
  'call.nothing': '無',
  'call.cut': '部分內容太長，這裡沒有完整顯示。請先查看完整內容，再做決定。',
};
