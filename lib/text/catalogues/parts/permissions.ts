export const en = {
  'gate.level': 'You asked me to check with you each time before I {what}.',
  'gate.owner': 'Only you can allow this.',
  'gate.fetch':
    'I’ve read something from outside and this address isn’t from you, so I’m checking before I open it.',
  'gate.instruct': 'I’ve read something from outside, so I’m checking before I change how I work.',
  'gate.send': 'I’ve read something from outside, so I’m checking before I send anything.',
  'gate.delete': 'I’ve read something from outside, so I’m checking before I delete anything.',
  'gate.program':
    'This program would contact {host} after I read something from outside. Approving covers all that it sends there.',
  'gate.packages':
    'This program would download software after I read something from outside. Approving covers all of its downloads.',
  'gate.limit':
    'You let me do this {limit, plural, one {once} other {# times}} a day without asking, and I’ve reached that today.',
  'capability.name':
    '{capability, select, files {change your files} delete {delete files} instructions {change my instructions} tasks {change your tasks} schedules {change your reminders and schedules} web {use the web} shell {run programs} settings {change your settings} other {use “{name}”}}',
  'gate.rewritten':
    'This schedule has changed since you let it go ahead without asking, so I’m checking again.',
  'offer.recipient': 'Don’t ask again when this goes to {recipients}',
  'offer.scheduleRecipient': 'Don’t ask again when this schedule sends this to {recipients}',
  'offer.recipientWarning':
    'I could then send them anything without asking, so make sure that you trust them.',
  'offer.schedule':
    'Let “{schedule}” {action} without asking, up to {limit, plural, one {once} other {# times}} a day',
  'offer.scheduleWarning':
    'It could then send anything to anyone. A web page or a message that it reads could trick it into giving away your private information. You can take this back in Settings.',
  'grant.tool':
    '{tool, select, web_fetch {open web pages} web_search {search the web} bash {run programs} write {write files} edit {edit files} delete {delete files} cron {change reminders and schedules} task {change tasks} sessions_spawn {start background work} settings {change settings} other {use “{name}”}}',
  'grant.connectorTool': 'use “{name}” in “{connector}”',
  'grant.anywhere': 'I may {action} without asking',
  'grant.bySchedule': 'The schedule “{schedule}” may {action} without asking',
  'grant.allFree': 'The recipient and the content can be anything.',
  'grant.free': 'The {names} can be anything.',
  'grant.limit': 'Up to {limit, plural, one {once} other {# times}} a day.',
  'grant.rewritten': 'Paused, because the schedule has changed. I’ll ask you again when it next runs.',
  'grant.orphaned': 'Ended, because its schedule is gone.',
  'notice.trust_suggestion':
    'You’ve said yes {count, plural, other {# times}} in a row when I asked to {what}. If you’d rather I just went ahead, you can allow that in Settings. I’ll still check with you after I’ve read something from outside.',
  'restrict.level':
    '{level, select, off {Never let me {what}} read {Let me only look, and not {what}} confirm {Have me ask each time before I {what}} other {Let me {what} without asking}}',
  'restrict.budget': 'Lower the daily budget to {amount, number, usd}',
  'restrict.nothing': 'Tighten my limits',
  'offer.withSchedule':
    'It may {action} without asking you, up to {limit, plural, one {once} other {# times}} a day.',
};

export const hans: Record<keyof typeof en, string> = {
  'gate.level': '你要求我每次{what}前都先问你。',
  'gate.owner': '这件事只有你能批准。',
  'gate.fetch': '我读过外部内容，而这个网址不是你给的，所以打开前先问问你。',
  'gate.instruct': '我读过外部内容，所以改变做事方式前先问问你。',
  'gate.send': '我读过外部内容，所以发送前先问问你。',
  'gate.delete': '我读过外部内容，所以删除前先问问你。',
  'gate.program': '我读过外部内容，而这个程序要连接 {host}。批准后，它发往那里的所有请求都会放行。',
  'gate.packages': '我读过外部内容，而这个程序要下载软件。批准后，它的所有下载都会放行。',
  'gate.limit': '你允许我每天不经询问做 {limit, plural, other {#}} 次，今天的次数已经用完了。',
  'capability.name':
    '{capability, select, files {修改文件} delete {删除文件} instructions {修改我的指令} tasks {修改任务} schedules {修改提醒和定时任务} web {上网} shell {运行程序} settings {修改设置} other {使用“{name}”}}',
  'gate.rewritten': '你允许这个定时任务不经询问执行之后，它的内容改过了，所以再问你一次。',
  'offer.recipient': '以后发给 {recipients} 不用再问',
  'offer.scheduleRecipient': '这个定时任务以后发给 {recipients} 不用再问',
  'offer.recipientWarning': '之后我不用问就能给对方发任何内容，请确认对方可信。',
  'offer.schedule': '允许“{schedule}”不经询问{action}，每天最多 {limit, plural, other {#}} 次',
  'offer.scheduleWarning':
    '这样它就能把任何内容发给任何人。它读到的网页或消息可能诱使它泄露你的隐私。你可以随时在设置里撤销。',
  'grant.tool':
    '{tool, select, web_fetch {打开网页} web_search {搜索网页} bash {运行程序} write {写入文件} edit {编辑文件} delete {删除文件} cron {修改提醒和定时任务} task {修改任务} sessions_spawn {启动后台工作} settings {修改设置} other {使用“{name}”}}',
  'grant.connectorTool': '使用“{connector}”的“{name}”',
  'grant.anywhere': '我可以不经询问{action}',
  'grant.bySchedule': '定时任务“{schedule}”可以不经询问{action}',
  'grant.allFree': '收件人和内容不限。',
  'grant.free': '不限：{names}。',
  'grant.limit': '每天最多 {limit, plural, other {#}} 次。',
  'grant.rewritten': '定时任务改过了，这项许可已暂停。下次执行时我会再问你。',
  'grant.orphaned': '对应的定时任务已不存在，这项许可已失效。',
  'notice.trust_suggestion':
    '我请求{what}时，你已经连续同意了 {count, plural, other {#}} 次。如果想让我直接去做，可以在设置里开启。读过外部内容之后，我还是会先问你。',
  'restrict.level':
    '{level, select, off {禁止我{what}} read {把“{what}”改为只能查看} confirm {让我每次{what}前都先问你} other {允许我不经询问{what}}}',
  'restrict.budget': '把每日预算降到 {amount, number, usd}',
  'restrict.nothing': '收紧我的权限',
  'offer.withSchedule': '它可以不经询问{action}，每天最多 {limit, plural, other {#}} 次。',
};

export const hant: Record<keyof typeof en, string> = {
  'gate.level': '你要求我每次{what}前都先問你。',
  'gate.owner': '這件事只有你能核准。',
  'gate.fetch': '我讀過外部內容，而這個網址不是你給的，所以開啟前先問問你。',
  'gate.instruct': '我讀過外部內容，所以改變做事方式前先問問你。',
  'gate.send': '我讀過外部內容，所以傳送前先問問你。',
  'gate.delete': '我讀過外部內容，所以刪除前先問問你。',
  'gate.program': '我讀過外部內容，而這個程式要連線到 {host}。核准後，它傳往那裡的所有請求都會放行。',
  'gate.packages': '我讀過外部內容，而這個程式要下載軟體。核准後，它的所有下載都會放行。',
  'gate.limit': '你允許我每天不經詢問做 {limit, plural, other {#}} 次，今天的次數已經用完了。',
  'capability.name':
    '{capability, select, files {修改檔案} delete {刪除檔案} instructions {修改我的指示} tasks {修改任務} schedules {修改提醒和排程} web {上網} shell {執行程式} settings {修改設定} other {使用「{name}」}}',
  'gate.rewritten': '你允許這個排程不經詢問執行之後，它的內容改過了，所以再問你一次。',
  'offer.recipient': '以後傳給 {recipients} 不用再問',
  'offer.scheduleRecipient': '這個排程以後傳給 {recipients} 不用再問',
  'offer.recipientWarning': '之後我不用問就能傳任何內容給對方，請確認對方可信。',
  'offer.schedule': '允許「{schedule}」不經詢問{action}，每天最多 {limit, plural, other {#}} 次',
  'offer.scheduleWarning':
    '這樣它就能把任何內容傳給任何人。它讀到的網頁或訊息可能誘使它洩漏你的隱私。你可以隨時在設定裡撤銷。',
  'grant.tool':
    '{tool, select, web_fetch {開啟網頁} web_search {搜尋網頁} bash {執行程式} write {寫入檔案} edit {編輯檔案} delete {刪除檔案} cron {修改提醒和排程} task {修改任務} sessions_spawn {啟動背景工作} settings {修改設定} other {使用「{name}」}}',
  'grant.connectorTool': '使用「{connector}」的「{name}」',
  'grant.anywhere': '我可以不經詢問{action}',
  'grant.bySchedule': '排程「{schedule}」可以不經詢問{action}',
  'grant.allFree': '收件人和內容不限。',
  'grant.free': '不限：{names}。',
  'grant.limit': '每天最多 {limit, plural, other {#}} 次。',
  'grant.rewritten': '排程改過了，這項許可已暫停。下次執行時我會再問你。',
  'grant.orphaned': '對應的排程已不存在，這項許可已失效。',
  'notice.trust_suggestion':
    '我請求{what}時，你已經連續同意了 {count, plural, other {#}} 次。如果想讓我直接去做，可以在設定裡開啟。讀過外部內容之後，我還是會先問你。',
  'restrict.level':
    '{level, select, off {禁止我{what}} read {把「{what}」改為只能查看} confirm {讓我每次{what}前都先問你} other {允許我不經詢問{what}}}',
  'restrict.budget': '把每日預算降到 {amount, number, usd}',
  'restrict.nothing': '收緊我的權限',
  'offer.withSchedule': '它可以不經詢問{action}，每天最多 {limit, plural, other {#}} 次。',
};
