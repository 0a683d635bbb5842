export const en = {
  'approval.question': '{count, plural, one {May I do this?} other {May I do these # things?}}',
  'approval.more': '{count, plural, one {There is one more} other {There are # more}} in the app.',
  'approval.yes': 'yes',
  'approval.no': 'no',
  'approval.answerHere': 'Reply “{yes}” to go ahead, or “{no}” to leave it.',
  'approval.answerInApp':
    '{count, plural, one {You can approve or deny it in the app.} other {You can decide in the app, all together or one by one.}}',
  'approval.done': 'Done, as you approved:\n{calls}',
  'approval.failed': '{count, plural, one {I couldn’t do this} other {I couldn’t do these}}:\n{calls}',
  'approval.unknown':
    '{count, plural, one {I was interrupted, and can’t tell whether this happened. I haven’t tried it again} other {I was interrupted, and can’t tell whether these happened. I haven’t tried them again}}:\n{calls}',
  'approval.couldNotGoOn': 'I couldn’t go on after that. Tell me if there is more to do.',
  'approval.again': 'This was already done on {at, date, moment}. Approving it does it a second time.',
  'notice.approval_expired':
    '{count, plural, one {I didn’t hear back about this, so I haven’t done it} other {I didn’t hear back about these, so I haven’t done them}}:\n{calls}\n\nAsk me again if you still want {count, plural, one {it} other {them}} done.',
  'notice.approved_call_interrupted':
    'I was interrupted while doing what you approved, and can’t tell how far I got. I haven’t tried it again.',
  'notice.approved_call_expired':
    '{count, plural, one {You approved this, but I couldn’t get to it in time} other {You approved these, but I couldn’t get to them in time}}:\n{calls}\n\nAsk me again if you still want {count, plural, one {it} other {them}} done.',
};

export const hans: Record<keyof typeof en, string> = {
  'approval.question': '{count, plural, =1 {这件事可以做吗？} other {这 # 件事可以做吗？}}',
  'approval.more': '另外还有 {count, plural, other {#}} 件，请在应用里查看。',
  'approval.yes': '是',
  'approval.no': '否',
  'approval.answerHere': '回复“{yes}”我就去做，回复“{no}”就不做。',
  'approval.answerInApp':
    '{count, plural, =1 {你可以在应用里批准或拒绝。} other {你可以在应用里一起决定，也可以逐件决定。}}',
  'approval.done': '已按你的批准办好：\n{calls}',
  'approval.failed': '{count, plural, =1 {这件事} other {这几件事}}没能办成：\n{calls}',
  'approval.unknown':
    '我中途被打断了，不确定{count, plural, =1 {这件事} other {这几件事}}是否已经办成，也没有重试：\n{calls}',
  'approval.couldNotGoOn': '之后我没能继续下去。如果还有要做的，请告诉我。',
  'approval.again': '这件事在{at, date, moment}已经做过了，批准后会再做一次。',
  'notice.approval_expired':
    '一直没等到你的答复，所以{count, plural, =1 {这件事} other {这几件事}}我没有做：\n{calls}\n\n如果还需要，再跟我说一声。',
  'notice.approved_call_interrupted': '我在办你批准的事时被打断了，不确定办到了哪一步，也没有重试。',
  'notice.approved_call_expired':
    '{count, plural, =1 {这件事} other {这几件事}}你已经批准，但我没能及时去做：\n{calls}\n\n如果还需要，再跟我说一声。',
};

export const hant: Record<keyof typeof en, string> = {
  'approval.question': '{count, plural, =1 {這件事可以做嗎？} other {這 # 件事可以做嗎？}}',
  'approval.more': '另外還有 {count, plural, other {#}} 件，請在應用程式裡查看。',
  'approval.yes': '是',
  'approval.no': '否',
  'approval.answerHere': '回覆「{yes}」我就去做，回覆「{no}」就不做。',
  'approval.answerInApp':
    '{count, plural, =1 {你可以在應用程式裡核准或拒絕。} other {你可以在應用程式裡一起決定，也可以逐件決定。}}',
  'approval.done': '已依你的核准辦好：\n{calls}',
  'approval.failed': '{count, plural, =1 {這件事} other {這幾件事}}沒能辦成：\n{calls}',
  'approval.unknown':
    '我中途被打斷了，不確定{count, plural, =1 {這件事} other {這幾件事}}是否已經辦成，也沒有重試：\n{calls}',
  'approval.couldNotGoOn': '之後我沒能繼續下去。如果還有要做的，請告訴我。',
  'approval.again': '這件事在{at, date, moment}已經做過了，核准後會再做一次。',
  'notice.approval_expired':
    '一直沒等到你的回覆，所以{count, plural, =1 {這件事} other {這幾件事}}我沒有做：\n{calls}\n\n如果還需要，再跟我說一聲。',
  'notice.approved_call_interrupted': '我在辦你核准的事時被打斷了，不確定辦到了哪一步，也沒有重試。',
  'notice.approved_call_expired':
    '{count, plural, =1 {這件事} other {這幾件事}}你已經核准，但我沒能及時去做：\n{calls}\n\n如果還需要，再跟我說一聲。',
};
