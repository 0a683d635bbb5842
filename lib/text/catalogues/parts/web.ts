export const en = {
  'web.read': 'Read a page on {site}',
  'web.readOn': 'Read more of a page on {site}',
  'web.address': 'Address: {url}',
  'web.search': 'Search the web for “{query}”',
  'web.research': 'Research “{question}” on the web',
  'web.followLinks': 'Follow the links on the pages already read',
};

export const hans: Record<keyof typeof en, string> = {
  'web.read': '阅读 {site} 上的网页',
  'web.readOn': '继续阅读 {site} 上的网页',
  'web.address': '网址：{url}',
  'web.search': '在网上搜索“{query}”',
  'web.research': '上网查找“{question}”的资料',
  'web.followLinks': '查看已读网页中的链接',
};

export const hant: Record<keyof typeof en, string> = {
  'web.read': '閱讀 {site} 上的網頁',
  'web.readOn': '繼續閱讀 {site} 上的網頁',
  'web.address': '網址：{url}',
  'web.search': '在網路上搜尋「{query}」',
  'web.research': '上網查詢「{question}」的資料',
  'web.followLinks': '查看已讀網頁中的連結',
};
