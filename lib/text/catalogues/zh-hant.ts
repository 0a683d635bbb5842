import type { Catalogue } from './en.ts';

export const zhHant: Catalogue = {
  'agent.unnamed': '你的助理',

  'approval.question': '{count, plural, =1 {這件事可以做嗎？} other {這 # 件事可以做嗎？}}',
  'approval.more': '另外還有 {count, plural, other {#}} 件，請在應用程式裡查看。',
  'approval.yes': '是',
  'approval.no': '否',
  'approval.answerHere': '回覆「{yes}」我就去做，回覆「{no}」就不做。',
  'approval.answerInApp':
    '{count, plural, =1 {你可以在應用程式裡核准或拒絕。} other {你可以在應用程式裡一起決定，也可以逐件決定。}}',
  'approval.done': '你核准的事已辦好：\n{calls}',
  'approval.failed': '{count, plural, =1 {這件事} other {這幾件事}}沒能辦成：\n{calls}',
  'approval.unknown':
    '我中途被打斷了，不確定{count, plural, =1 {這件事} other {這幾件事}}是否已經辦成，也沒有重試：\n{calls}',
  'approval.couldNotGoOn': '之後我沒能繼續下去。如果還有要做的，請告訴我。',
  'approval.again': '這件事在 {at, date, moment} 已經做過了，核准後會再做一次。',

  'brief.due': '到期事項',
  'brief.questions': '等你答覆',
  'brief.stuck': '進度受阻',
  'brief.review': '昨晚的回顧',
  'brief.more': '還有 {count, number} 項',
  'brief.unwritten': '今天早上的摘要我沒能寫完，所以裡面沒有你的行事曆和郵件。',
  'brief.unwritten_empty':
    '今天早上的摘要我沒能寫完，所以沒有你的行事曆和郵件的消息。你的任務裡沒有到期的，也沒有等你答覆的。',
  'brief.by':
    '{title}，{given, select, day {{at, date, longDay}} other {{at, date, longDay} {at, time, clock}}} 截止',
  'brief.overdue':
    '{title}，已逾期，原訂 {given, select, day {{at, date, longDay}} other {{at, date, longDay} {at, time, clock}}} 截止',
  'brief.today': '{title}，今天 {at, time, clock}',
  'brief.question': '{title}：{question}',
  'brief.waiting': '{title}，在等{waits}',
  'brief.unchanged': '{title}，自 {at, date, moment} 起沒有進展',

  'button.approve': '核准',
  'button.deny': '拒絕',
  'button.approveAll': '全部核准',
  'button.denyAll': '全部拒絕',
  'button.approveOne': '核准 {number}',
  'button.denyOne': '拒絕 {number}',
  'button.alwaysOne': '一律允許 {number}',
  'button.recipient': '一律允許這位收件者',
  'button.schedule': '一律允許這個排程',
  'button.ruling': '核准，以後不再為此詢問',
  'button.details': '查看完整內容',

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

  'capability.name':
    '{capability, select, files {修改檔案} delete {刪除檔案} instructions {修改我的指示} tasks {修改任務} schedules {修改提醒和排程} web {上網} shell {執行程式} settings {修改設定} other {使用「{name}」}}',

  'capture.still_to_do': '這件事我可能已經做過了。還需要做嗎？',

  'channel.paired': '這個聊天室已與{name}配對。',
  'channel.wrong_code': '配對碼不正確、已用過或已過期。請在應用程式中取得新的配對碼。',
  'channel.suspended': '你的帳戶已被停用，我無法回覆。',
  'channel.refused':
    '{why, select, unsupported_media_type {我無法接收這種訊息。請傳送文字、照片或檔案。} too_large {這個檔案太大了，請傳一個小一點的。} unreadable {我打不開這個檔案。它可能已損毀、設有密碼，或太大而無法在這裡傳送。} limit_reached {等我處理的訊息太多了，這一則沒有收下。請等我處理完再傳一次。} not_found {你聯絡的助理已被刪除。你可以在應用程式中把這個聊天室與另一位助理配對。} forgetting {我正在清除一些記憶，請稍後再傳一次。} other {這則訊息我沒能收下，請在應用程式中再試一次。}}',
  'channel.from': '來自{name}：',
  'channel.no_reply': '我處理完了，沒有其他要補充的。',
  'channel.cancelled': '我還來不及回覆，這件事就被取消了。',
  'channel.unsure': '有一則訊息可能沒有送到這裡，你可以在應用程式中查看。',
  'channel.problem':
    '我的上一則訊息沒能傳到這個聊天室。如果你封鎖了機器人，請先解除封鎖；否則請試著重新配對。',
  'channel.file_refused': '有一個檔案無法傳到這裡，你可以在應用程式中查看。',
  'channel.file_gone': '有一個檔案還沒傳到這裡就被刪除了。',

  'connector.find': '查看已連結的服務能做什麼',
  'connector.problem':
    '{needs, select, oauth {你登入「{name}」之後，我才能使用它。} bearer {「{name}」不接受目前的金鑰。請移除它，再用新的金鑰重新加入。} none {「{name}」需要金鑰或登入。請移除它，重新加入時再提供。} other {上次檢查時，「{name}」無法正常使用。}}',
  'connector.call':
    '{effect, select, read {用「{tool}」讀取 {connector} 的內容} draft {用「{tool}」在 {connector} 中撰寫草稿} other {使用 {connector} 的「{tool}」}}',

  'dream.diary': '夢境',
  'dream.entry': '{date}，第 {number} 次夢境',
  'dream.change':
    '{action, select, promoted {已記住} merged {已合併} superseded {已更新} skipped {未收錄} other {{file} 已滿，未收錄}} [{why}]：{line}',
  'dream.in_place_of': '取代了：{line}',
  'dream.undone': '第 {number} 次夢境已復原',
  'dream.undone_in_part': '第 {number} 次夢境已部分復原（第 {changes} 項）',
  'dream.why.correction': '你的更正',
  'dream.why.lasting': '長期有效的事實',
  'dream.why.noted': '在 {count} 天的筆記裡出現過',
  'dream.why.recalled': '被搜尋到 {count} 次',
  'dream.why.outdated': '已有較新的資訊',
  'dream.why.passing': '只是一時的事',

  'file.user': '關於你的筆記',
  'file.memory': '我的長期記憶',
  'file.agents': '我的工作守則與經驗',
  'file.soul': '我的個性與原則',
  'file.identity': '我的身分設定',
  'file.tools': '你的裝置與帳號備忘',
  'file.heartbeat': '我持續留意的事項',
  'file.bootstrap': '我們初次對話的大綱',
  'file.feedback': '你的更正紀錄',
  'file.decisions': '你的決定紀錄',
  'file.skill': '技能「{name}」',
  'file.named': '「{path}」',
  'file.workspace': '我的檔案',
  'file.quoted': '「{text}」',
  'file.add_line': '在{what}中新增：{line}',
  'file.create': '建立{what}',
  'file.change': '修改{what}',
  'file.empty': '清空{what}',
  'file.delete': '刪除{what}',
  'file.read': '查看{what}',
  'file.list': '瀏覽{what}',
  'file.attach': '把{what}傳給你',
  'file.added': '新增：{line}',
  'file.removed': '刪去：{line}',
  'file.more_lines': '另有 {count, plural, other {#}} 行，請查看詳細內容。',
  'file.obeyed_script': '我的某項技能或排程會執行這個檔案。',

  'files.after_message': '這是我上一則訊息提到的 {count} 個檔案。',
  'files.alone': '這是給你的 {count} 個檔案。',

  'forget.mark': '[已忘記]',
  'forget.name': '{path} 的檔名裡有這些字。忘記這個檔案，才能連檔名一起清除。',
  'forget.session_name': '對話「{name}」的名稱裡有這些字。忘記這個對話，才能連名稱一起清除。',
  'forget.other_agent': '助理「{name}」自己的 {file} 裡也有這些內容。請讓它也忘記。',
  'forget.not_unicode': '{path} 含有不是 UTF-8 的內容，無法完整讀取，也不會被改寫。請把它另存為 UTF-8。',
  'forget.old_version': '{path} 有些舊版本不是 UTF-8，無法檢查。忘記這個檔案就能清除它們。',
  'forget.not_text': '{path} 不是文字檔，無法完整搜尋。',
  'forget.document': '{path} 裡有這些字，但文件無法改寫。忘記這個檔案就能清除它。',
  'forget.data': '{path} 是資料或程式碼，所以只會清除這些字，旁邊的內容會保留。',
  'forget.unreadable': '{path} 無法讀取或修改，所以維持原樣。忘記這個檔案就能清除它。',

  'gate.level': '你要求我每次{what}前都先問你。',
  'gate.owner': '這件事只有你能核准。',
  'gate.fetch': '我讀過外部內容，而這個網址不是你給的，所以開啟前先問問你。',
  'gate.outside': '我讀過外部內容，所以先問問你。',
  'gate.program': '我讀過外部內容，而這個程式要連線到 {host}。核准後，它傳往那裡的所有請求都會放行。',
  'gate.packages': '我讀過外部內容，而這個程式要下載軟體。核准後，它的所有下載都會放行。',
  'gate.limit': '這件事你允許我每天直接做 {limit, plural, other {#}} 次，今天的次數已經用完了。',
  'gate.rewritten': '這個排程在你授權之後更動過，所以再問你一次。',

  'grant.tool':
    '{tool, select, web_fetch {開啟網頁} web_search {搜尋網頁} bash {執行程式} write {寫入檔案} edit {編輯檔案} delete {刪除檔案} cron {修改提醒和排程} task {修改任務} sessions_spawn {啟動背景工作} settings {修改設定} other {使用「{name}」}}',
  'grant.connectorTool': '使用「{connector}」的「{name}」',
  'grant.anywhere': '我可以不經詢問{action}',
  'grant.bySchedule': '排程「{schedule}」可以不經詢問{action}',
  'grant.allFree': '收件者和內容均不限。',
  'grant.free': '不限：{names}。',
  'grant.limit': '每天最多 {limit, plural, other {#}} 次。',
  'grant.rewritten': '排程改過了，這項許可已暫停。下次執行時我會再問你。',
  'grant.orphaned': '對應的排程已不存在，這項許可已失效。',
  'grant.restFree': '其餘內容不限。',
  'grant.warning': '它讀到的網頁或訊息可能誘使它洩漏你的隱私。',

  'heartbeat.too_many': '{file} 裡有 {count, number} 項未完成，我只處理前 {max, number} 項。',
  'heartbeat.weekday': '平日',
  'heartbeat.weekend': '週末',
  'heartbeat.when_standing': '每次定時檢查時',
  'heartbeat.when_once': '{when}，直到完成為止',
  'heartbeat.when_note': '只是紀錄，我不會執行',
  'heartbeat.when_hours': '生效時段：{hours}',
  'heartbeat.when_within': '{when}，僅限{hours}',
  'heartbeat.span': '{days} {from} 至 {until}',
  'heartbeat.day':
    '{beats, plural, =0 {不需要定時檢查，也不會產生費用。} other {我每天大約檢查 # 次，每天花費約 {cost, number, usd}。}}',
  'heartbeat.day_limited':
    '這需要每天檢查 {wanted, number} 次，花費約 {wantedCost, number, usd}。在你確認之前，我每天最多檢查 {beats, number} 次，花費約 {cost, number, usd}。',
  'heartbeat.call_settle': '不再追蹤「{subject}」',
  'heartbeat.call_snooze': '把「{subject}」的追蹤延後到 {at, date, moment}',
  'heartbeat.call_tick': '把「{subject}」標為已完成',
  'heartbeat.call_unknown': '結束一項找不到的追蹤',

  'session.main': '主對話',
  'session.untitled': '對話',
  'message.no_text': '（沒有文字）',
  'message.send': '傳一則訊息給你',
  'message.text': '內容：{text}',

  'nightly.handoff': '我的筆記漏掉了你最近的請求，我已根據對話重新記下。',
  'nightly.stalled': '「{title}」標為進行中已超過一天卻沒有進展，我已把它放回待辦。',
  'nightly.breach': '我在 {at, date, moment} 做的一件事違反了規則「{rule}」。{why}',
  'nightly.unchecked': '我沒能對照工作規則檢查當天的操作。',
  'nightly.partly': '我只檢查了最近的 {count, number} 項操作。',

  'notice.approval_expired':
    '一直沒等到你的回覆，所以{count, plural, =1 {這件事} other {這幾件事}}我沒有做：\n{calls}\n\n如果還需要，再跟我說一聲。',
  'notice.approved_call_interrupted': '我在辦你核准的事時被打斷了，不確定辦到了哪一步，也沒有重試。',
  'notice.approved_call_expired':
    '{count, plural, =1 {這件事} other {這幾件事}}你已經核准，但我沒能及時去做：\n{calls}\n\n如果還需要，再跟我說一聲。',
  'notice.trust_suggestion':
    '我請求{what}時，你已經連續同意了 {count, plural, other {#}} 次。如果想讓我直接去做，可以在設定裡開啟。讀過外部內容之後，我還是會先問你。',
  'notice.own_words_saved': '已記入{what}：{lines}',
  'notice.own_words_removed': '已從{what}中刪去：{lines}',
  'notice.settings_changed': '設定已改好：\n{changes}',
  'notice.answer_passed': '我已把你這則訊息當作對「{question}」的答覆。',
  'notice.task_wake_failed': '我試著繼續處理{titles}，但出了問題。需要我再試一次的話，告訴我就可以。',
  'notice.heartbeat_unread':
    '我還沒能讀懂 {file} 第 {lines} 行的時間安排（共 {count, number} 行，從「{first}」開始）。在讀懂之前，我會在定時檢查時查看，所以可能錯過指定的時間。你也可以在應用程式裡自行設定。',
  'notice.heartbeat_limited':
    '依我的理解，{file} 需要每天檢查 {wanted, number} 次。為了節省費用，我每天最多檢查 {limit, number} 次，分散在一天之中，並優先保證指定的時間。如果你確實需要這麼多次，請在應用程式裡確認。',
  'notice.heartbeat_unsure':
    '我不太確定 {file} 裡「{text}」的意思，它可能是指：{proposed}。為了不漏掉，我暫時這樣安排：{when}。請到應用程式的任務頁，在定時檢查裡告訴我哪個才對。{others, plural, =0 {} other {那裡還有 # 項等你確認。}}',
  'notice.heartbeat_log':
    '{file} 裡{count, plural, =1 {的「{text}」} other {從「{text}」開始的 # 行}}看起來是已完成事項的紀錄。以防其實是提醒，我每天仍會查看，但不會在勿擾時段打擾你。請到應用程式的任務頁，在定時檢查裡告訴我哪個才對。{others, plural, =0 {} other {那裡還有 # 項等你確認。}}',
  'notice.heartbeat_stopped': '我的定時檢查已暫停，等你下次傳訊息時再恢復。{why}',
  'notice.heartbeat_failing': '我的定時檢查一直失敗，接下來我會降低嘗試的頻率。{why}',
  'notice.key_offer':
    '你的訊息裡有{count, plural, =1 {一組} other {幾組}}金鑰。我看不到金鑰的內容，也不會把它寫進筆記。如果想讓我的程式使用，請開啟應用程式的「設定」儲存，不用再輸入一次。',
  'notice.key_left_out': '你的訊息裡有金鑰或密碼。我看不到那部分內容，也不會把它寫進筆記。',
  'notice.search_degraded':
    '{cause, select, slow {搜尋記憶花的時間太長，這次回答沒有用到記憶。} failed {我沒能搜尋記憶，這次回答沒有用到記憶。} other {我只搜尋了一部分記憶，可能有遺漏。}}',
  'notice.handoff_failed': '我沒能更新用來記錄你最近請求的 {path}。請確認它是以 UTF-8 儲存的文字檔。',
  'notice.summary_failed': '我們的對話很長，我沒能整理出摘要。你傳下一則訊息時我會再試。',
  'notice.feature_failed': '我有一項功能剛才出了問題，這次的回答可能不完整。',
  'notice.background_failed': '我在背景處理的一件事失敗了。{reason}',
  'notice.interrupted': '當時正在清除一些記憶，所以我停下了。請再跟我說一次。',
  'notice.run_budget_reached': '這件事已花費 {usd, number, usd}，達到了單項工作的上限，所以我停下了。',
  'notice.context_shrunk': '我們的對話太長了，較早的部分我只記得大概。',
  'notice.empty_reply': '我處理完了，但沒有給出回覆。',
  'notice.fallback_model': '我常用的模型暫時無法使用，先改用另一個。',
  'notice.output_too_long': '我的回答太長，被截斷了。',
  'notice.unknown_stop_reason': '我的回答中斷了，原因不明。',
  'notice.model_refused': '這個請求我無法協助。',
  'notice.api_key_refused': '模型供應商不接受這項服務的金鑰，我暫時無法工作。請聯絡這項服務的管理員。',
  'notice.model_billing': '這項服務在模型供應商的帳戶額度已用完，我暫時無法工作。請聯絡這項服務的管理員。',
  'notice.model_not_found': '找不到我使用的模型，我暫時無法工作。請聯絡這項服務的管理員。',
  'notice.model_rejected_request': '模型供應商拒絕了這次請求，請再試一次。',
  'notice.model_unavailable': '我使用的模型暫時無法使用，請稍後再試。',
  'notice.model_rate_limited': '我使用的模型現在太忙，請稍後再試。',
  'notice.context_full': '內容太多，我一次處理不了。請分成幾部分傳給我。',
  'notice.model_malformed_reply': '我幾次都沒能正確送出下一步操作，所以沒有執行。請再試一次。',
  'notice.budget_reached':
    '{cap, select, suspended {你的帳戶已被停用，我無法工作。} own {{stops, select, background {{span, select, day {今天} other {本月}}的花費已接近你的上限 {usd, number, usd}，背景工作暫停到{span, select, day {明天} other {下個月}}。你仍然可以和我聊天。} other {{span, select, day {今天} other {本月}}的花費已達到你的上限 {usd, number, usd}，我要到{span, select, day {明天} other {下個月}}才能繼續工作。}}} other {{stops, select, background {這項服務{span, select, day {今天} other {本月}}的花費已接近上限，背景工作暫停到{span, select, day {明天} other {下個月}}。你仍然可以和我聊天。} other {這項服務{span, select, day {今天} other {本月}}的花費已達到上限，我要到{span, select, day {明天} other {下個月}}才能繼續工作。}}}}',
  'notice.skill_unavailable':
    '我無法使用技能「{name}」{status, select, broken {，因為它的檔案有問題，或你還沒有信任它。} unavailable {，因為缺少它需要的東西。} other {。}}',
  'notice.connector_sign_in':
    '{auth, select, oauth {「{name}」的登入已失效，我暫時無法使用它。請到設定裡重新登入。} other {「{name}」不再允許我存取。請到設定裡移除它，再用新的金鑰重新加入。}}',
  'notice.service_wanted':
    '我可以{access, select, read {讀取} other {讀取並修改}} {host} 的內容嗎？原因：{why}',
  'notice.service_tried': '我執行的一個程式想連到 {host}，但你還沒有允許。沒有送出任何內容。',
  'notice.run_expired': '這件事中斷已超過一天，所以我沒有繼續。請再跟我說一次。',
  'notice.too_many_steps': '我做了 {steps} 個步驟後先停下了。需要我繼續的話，請告訴我。',
  'notice.too_many_errors': '連續 {count} 個步驟都失敗了，所以我停下了。',
  'notice.crashed': '處理這件事時我一再出狀況，只好放棄。我最後嘗試的那一步可能已經生效。',
  'notice.outcome_unknown': '我有一個步驟做到一半被中斷了，不確定是否已經生效。',
  'notice.conversation_restarted': '原來的對話無法繼續，所以我重新開始了，先前的訊息我已看不到。',
  'notice.prompt_truncated': '我的檔案「{path}」太長，中間的部分我看不到。你可以請我把它精簡一下。',
  'notice.prompt_file_unreadable':
    '{why, select, labelled {我的檔案「{path}」裡有幾行是在我讀過外部內容之後寫的，所以我沒有照著做。請把檔案標示為可信任，或刪除這幾行。} other {我無法完整讀取我的檔案「{path}」。它應該是不太大的一般純文字檔，編碼為 UTF-8。}}',
  'notice.lost': '這項工作的紀錄遺失了。',
  'notice.schedule_failed': '你的排程「{name}」失敗了。{reason}',
  'notice.schedule_failing':
    '你的排程「{name}」已連續失敗 {count} 次，在恢復正常之前，我會減少嘗試的次數。{reason}',
  'notice.watch_failing':
    '{cause, select, held {我沒辦法幫你留意「{name}」，因為每次檢查都需要你的許可。你可以在設定裡允許，或是請我改留意別的內容。} refused {我沒辦法幫你留意「{name}」，因為為我設定的限制不允許這麼做。} not_a_read {我沒辦法幫你留意「{name}」，因為這項檢查會傳送或修改內容，而我只會重複唯讀的檢查。可以請我換個方式來設定。} other {從 {since, date, moment} 起，我一直沒能檢查「{name}」。我會繼續嘗試，恢復後就補上。}}',
  'notice.watch_restless':
    '我為「{name}」留意的內容，最近幾乎每次檢查都不一樣，可能是裡面帶有時間或計數。在它穩定下來之前，我最多每 {hours} 小時細看一次。你可以請我只留意重要的那部分。',
  'notice.schedule_missed':
    '我錯過了你訂在 {at, date, moment} 的{kind, select, reminder {提醒} other {排程}}「{name}」，因為當時這項服務沒有運作。',
  'notice.schedule_missed_in_pause':
    '你訂在 {at, date, moment} 的排程「{name}」沒有執行，因為當時服務的管理員暫停了背景工作。如果還需要，請告訴我。',

  'offer.recipient': '以後傳給 {recipients} 不用再問',
  'offer.scheduleRecipient': '這個排程以後傳給 {recipients} 不用再問',
  'offer.recipientWarning': '之後我不用問就能傳任何內容給對方，請確認對方可信。',
  'offer.schedule': '允許「{schedule}」不經詢問{action}，每天最多 {limit, plural, other {#}} 次',
  'offer.scheduleWarning':
    '這樣它就能把任何內容傳給任何人。它讀到的網頁或訊息可能誘使它洩漏你的隱私。你可以隨時在設定裡撤銷。',
  'offer.ruling': '以後不用只因為{rulings}而問我',
  'offer.withSchedule': '它可以不經詢問{action}，每天最多 {limit, plural, other {#}} 次。',

  'pressed.approve': '已核准。',
  'pressed.deny': '已拒絕。',
  'pressed.always': '已核准，以後不再問你。你可以在設定裡撤銷。',
  'pressed.details': '完整內容如下。',
  'pressed.inApp': '內容太長，這裡顯示不下，請到應用程式裡查看。',
  'pressed.refused':
    '{why, select, already_decided {這件事已經決定過了，或者已經過期。} not_found {這個請求已不存在。} limit_reached {長期許可的數量已達上限。請在設定裡撤銷一項，或者只核准這一次。} other {沒有成功，請到應用程式裡再試一次。}}',

  'program.run': '執行一個程式來處理我的檔案',
  'program.watched': '執行這個程式：{command}',
  'program.changes': '儲存程式對{count, plural, =1 {「{first}」} other { # 個檔案}}的修改',
  'program.sends': '允許程式傳送資料到 {hosts}',
  'program.reads': '允許程式讀取 {hosts} 的內容',
  'program.installs': '允許程式下載軟體套件',
  'program.file':
    '{change, select, create {新增} delete {刪除} other {修改}}「{path}」{obeyed, select, true {（我會照這個檔案行事）} other {}}',
  'program.more_files': '另有 {count} 個檔案，請查看完整內容。',

  'push.files': '我傳了 {count} 個檔案給你。',
  'push.announced':
    '{kind, select, approval {有件事需要你同意。} question {我有個問題想問你。} result {有結果了，請查看。} reply {我回覆你了。} brief {你的晨間摘要準備好了。} notice {有件事要告訴你。} other {我留了一則訊息給你。}}',

  'recall.search': '在記憶中搜尋「{query}」',
  'recall.search_chats': '在過去的對話中搜尋「{query}」',
  'recall.read_note': '閱讀筆記「{path}」',
  'recall.read_chat': '回顧先前的對話',

  'request.offer': '【{button}】{label}',
  'request.inApp': '有 {count, plural, other {#}} 件事在這裡顯示不下，請到應用程式裡決定：\n{calls}',

  'restrict.level':
    '{level, select, off {禁止我{what}} read {把「{what}」改為只能查看} confirm {讓我每次{what}前都先問你} other {允許我不經詢問{what}}}',
  'restrict.budget': '把每日預算降到 {amount, number, usd}',
  'restrict.nothing': '收緊我的權限',

  'ruling.bears': '這可能與你之前的交代相衝突：\n{rulings}',
  'ruling.unread': '我暫時無法確認這是否與你之前的交代相衝突：\n{rulings}',
  'ruling.repealed': '這會更動或撤銷你之前的交代：\n{rulings}',
  'ruling.quoted': '「{text}」',
  'ruling.under': '「{heading}」底下的「{text}」',
  'ruling.more': '另有 {count, plural, other {#}} 條。',

  'schedule.list': '查看你的提醒和排程',
  'schedule.add': '{kind, select, reminder {設定提醒} other {新增排程}}「{name}」，{when}',
  'schedule.update': '修改{kind, select, reminder {提醒} other {排程}}「{name}」，{when}',
  'schedule.remove': '刪除{kind, select, reminder {提醒} other {排程}}「{name}」，{when}',
  'schedule.run': '現在就{kind, select, reminder {傳送提醒} other {執行排程}}「{name}」',
  'schedule.text': '{kind, select, reminder {提醒內容} other {到時我要做的事}}：{text}',
  'schedule.watch': '每次我會先檢查以下內容，只有結果變了才繼續：',
  'schedule.unwatched': '我將不再先檢查有沒有變化，而是每次都執行。',
  'schedule.deliver':
    '{deliver, select, reply {每次我都會把結果傳給你。} other {只有在有事要告訴你時，我才會傳訊息。}}',
  'schedule.model': '{model, select, small {我會用較小、較便宜的模型來做。} other {我會用主要模型來做。}}',
  'schedule.new_name': '新名稱：{name}',
  'schedule.new_time': '新時間：{when}',
  'schedule.paused': '將會暫停。',
  'schedule.resumed': '將會重新啟用。',

  'search.rebuilding': '搜尋索引已損毀，正在重建。',
  'search.behind': '有些筆記或訊息還沒有編入索引。',
  'search.off': '語意搜尋已關閉，這次只用了關鍵字。',
  'search.not_ready': '語意搜尋還沒準備好，這次只用了關鍵字。',
  'search.unsuited': '這些詞無法用語意搜尋，因此改用關鍵字比對。',
  'search.partly': '語意搜尋發生故障，有些筆記只能用關鍵字找到。',
  'search.failed': '語意搜尋失敗，這次只用了關鍵字。',

  'service.request': '請你允許我的程式{access, select, read {讀取} other {讀取並修改}} {host} 的內容',
  'service.where': '要允許或拒絕，請開啟應用程式的設定。',
  'service.where_other': '要允許或拒絕，請在應用程式中開啟「{name}」的設定。',
  'service.key': '請把金鑰填在那裡的表單中，不要傳到聊天裡。',
  'service.check_address': '我在提出請求之前讀過外部內容，所以請確認你認得這個網址。',

  'settings.show': '查看你的設定',
  'settings.change': '修改你的設定',
  'settings.quiet_hours': '{start} 至 {end} 不打擾你',
  'settings.quiet_hours_off': '關閉勿擾時段',
  'settings.brief': '每天 {time} 傳送晨間摘要',
  'settings.brief_off': '關閉晨間摘要',
  'settings.brief_by_code': '晨間摘要只列任務，不產生費用',
  'settings.brief_by_model': '在晨間摘要裡加上你的行事曆和郵件，每天會有少量費用',
  'settings.brief_wishes': '晨間摘要依這些要求來寫：「{wishes}」',
  'settings.brief_wishes_off': '清除你對晨間摘要的要求',
  'settings.max_messages': '每天最多主動傳 {count, plural, other {#}} 則訊息',
  'settings.timezone': '把你的時區設為{zone}',
  'settings.language': '用{language}和你交談',

  'task.quoted': '「{title}」',
  'task.question': '關於「{title}」：{question}',
  'task.question_again': '關於「{title}」，我還在等你的答覆，直接回覆這則訊息就可以。\n{question}',
  'task.finished': '「{title}」已完成：\n\n{result}',
  'task.finished_silently': '「{title}」已完成，沒有需要回報的內容。',
  'task.failed': '「{title}」沒能完成。{why}',
  'task.cancelled': '「{title}」已取消。{why}',
  'task.so_far': '目前的結果：\n\n{result}',
  'task.error.too_many_runs': '試了 {runs, number} 次後，我停下了。',
  'task.error.gave_up': '我沒找到可行的辦法。',
  'task.error.lost': '接手這件事的助理已被刪除。',
  'task.error.timed_out': '做了 {minutes, plural, other {# 分鐘}}，超過了時限。',
  'task.error.parent_ended': '它所屬的任務{status, select, cancelled {已取消} other {已結束}}。',
  'task.error.blocker_failed': '它在等的另一項任務沒有成功。',
  'task.error.review_unavailable': '我沒能完成對結果的檢查。',
  'task.error.out_of_rounds': '經過 {round, plural, other {# 輪}}檢查，仍未達到這些要求：\n{missed}',
  'task.wait_answer': '你對「{question}」的答覆',
  'task.wait_file': '檔案「{path}」',
  'task.wait_approval': '你的核准',
  'task.wait_task': '「{title}」{state, select, failed {（沒能完成）} cancelled {（已取消）} other {}}',
  'task.wait_other': '另一項任務',
  'task.activity':
    '{tool, select, web_search {搜尋了網頁} web_fetch {讀了一個網頁} read {讀了一個檔案} ls {查看了檔案} bash {執行了程式} message {傳了訊息給你} other {正在處理}}',
  'task.activity_file': '修改了「{path}」',
  'task.check_failed': '我沒能完成這項檢查。',
  'task.call':
    '{what, select, create {新增任務「{title}」} get {查看任務「{title}」} cancel {取消任務「{title}」} answer {把你的答覆轉給任務「{title}」} other {修改任務「{title}」}}',
  'task.call_list': '查看任務清單',
  'task.call_unknown': '處理一項找不到的任務',
  'task.call_field':
    '{field, select, title {新標題} goal {要做的事} progress {進度} nextStep {下一步} result {結果} other {須達到的要求}}：{value}',
  'task.call_status':
    '標記為{status, select, ready {可以開始} running {進行中} blocked {等待中} reviewing {檢查中} succeeded {已完成} failed {未能完成} other {已取消}}',
  'task.call_priority': '優先順序：{priority, select, low {低} high {高} other {一般}}',
  'task.call_due': '截止時間：{at, date, moment}',
  'task.call_no_deadline': '不設截止時間',
  'task.call_waits': '先等待{wait}',
  'task.call_no_waits': '不再等待任何事',
  'task.call_spawn': '在背景處理「{title}」',
  'task.call_hand_over': '把「{title}」交給{agent}',

  'timing.once': '{moment}',
  'timing.interval': '{step}一次，下一次是 {next}',
  'timing.step':
    '{count, plural, =1 {每} other {每 # }}{unit, select, week {週} day {天} hour {小時} other {分鐘}}',
  'timing.examples': '時間是 {moments}，依此類推',
  'timing.separator': '、',
  'timing.in_zone': '{when}（{zone}）',
  'timing.at': '{days} {times}',
  'timing.all_day': '{days}，{step}一次',
  'timing.between': '{days} {from} 至 {to}，{step}一次',
  'timing.daily': '每天',
  'timing.weekdays': '每週一至週五',
  'timing.weekends': '每週六和週日',
  'timing.weekly': '每{days}',
  'timing.monthly': '每月{dates}',
  'timing.date': '{date}日',
  'timing.month_end': '每月最後一天',
  'timing.yearly': '每年{date}',

  'undo.restored': '原來的那一行已還原。',
  'undo.removed': '這一行已刪除。',
  'undo.replaced': '這一行後來被 {at, date, day}的夢境取代了。請先復原那次變更，再復原這一次。',
  'undo.edited': '這一行後來被改寫或刪除了，所以沒有動它。如需變更，請編輯 {file}。',

  'web.read': '閱讀 {site} 上的網頁',
  'web.readOn': '繼續閱讀 {site} 上的網頁',
  'web.address': '網址：{url}',
  'web.search': '在網路上搜尋「{query}」',
  'web.research': '上網查詢「{question}」的資料',
  'web.followLinks': '查看已讀網頁中的連結',
};
