export const en = {
  'agent.unnamed': 'Your assistant',

  'approval.question': '{count, plural, one {May I do this?} other {May I do these # things?}}',
  'approval.more': '{count, plural, one {There’s one more} other {There are # more}} in the app.',
  'approval.yes': 'yes',
  'approval.no': 'no',
  'approval.answerHere': 'Reply “{yes}” to go ahead, or “{no}” to leave it.',
  'approval.answerInApp':
    '{count, plural, one {You can approve or deny it in the app.} other {You can decide in the app, all together or one by one.}}',
  'approval.done': 'Done, as you approved:\n{calls}',
  'approval.failed': '{count, plural, one {I couldn’t do this} other {I couldn’t do these}}:\n{calls}',
  'approval.unknown':
    '{count, plural, one {I was interrupted, and can’t tell whether this happened. I haven’t tried it again} other {I was interrupted, and can’t tell whether these happened. I haven’t tried them again}}:\n{calls}',
  'approval.couldNotGoOn': 'I couldn’t go on after that. Tell me if there’s more to do.',
  'approval.again': 'This was already done on {at, date, moment}. Approving it does it a second time.',

  'brief.due': 'Due',
  'brief.questions': 'Waiting for your answer',
  'brief.stuck': 'Stuck',
  'brief.review': 'From last night’s review',
  'brief.more': 'And {count, number} more',
  'brief.unwritten':
    'I couldn’t finish the rest of your brief this morning, so it has nothing from your calendar or mail.',
  'brief.unwritten_empty':
    'I couldn’t finish your brief this morning, so I have nothing from your calendar or mail. None of your tasks is due or waiting for your answer.',
  'brief.by':
    '{title}, by {given, select, day {{at, date, longDay}} other {{at, date, longDay} at {at, time, clock}}}',
  'brief.overdue':
    '{title}, overdue since {given, select, day {{at, date, longDay}} other {{at, date, longDay} at {at, time, clock}}}',
  'brief.today': '{title}, at {at, time, clock}',
  'brief.question': '{title}: {question}',
  'brief.waiting': '{title}, waiting for {waits}',
  'brief.unchanged': '{title}, with no progress since {at, date, moment}',

  'button.approve': 'Approve',
  'button.deny': 'Deny',
  'button.approveAll': 'Approve all',
  'button.denyAll': 'Deny all',
  'button.approveOne': 'Approve {number}',
  'button.denyOne': 'Deny {number}',
  'button.alwaysOne': 'Always {number}',
  'button.recipient': 'Always for this recipient',
  'button.schedule': 'Always for this schedule',
  'button.ruling': 'Approve, and stop asking about this',
  'button.details': 'Show the exact details',

  'call.use': 'Use “{tool}”',
  'call.argument': '{name}: {value}',
  'call.name': '{key, select, url {address} other {{name}}}',
  'call.yes': 'yes',
  'call.no': 'no',
  'call.nothing': 'nothing',
  'call.cut': 'Some of this is too long to show here. Read the full details before you decide.',

  'capability.name':
    '{capability, select, files {change your files} delete {delete files} instructions {change my instructions} tasks {change your tasks} schedules {change your reminders and schedules} web {use the web} shell {run programs} settings {change your settings} other {use “{name}”}}',

  'capture.still_to_do': 'I may have done this already. Is it still to be done?',

  'channel.paired': '{name} is now paired with this chat.',
  'channel.wrong_code': 'That code is wrong, used or expired. Get a new one in the app.',
  'channel.suspended': 'Your account has been suspended, so I can’t answer.',
  'channel.refused':
    '{why, select, unsupported_media_type {I can’t take that kind of message. Please send text, a voice note, a photo or a file.} too_large {That is too large for me. Please send something smaller.} unavailable {I couldn’t fetch that file, so I didn’t take the message. Please send it again.} unreadable {I couldn’t open that file. It may be damaged, locked with a password or too large to send here.} limit_reached {Too many of your messages are waiting, so I didn’t take that one. Please send it again when I’ve caught up.} not_found {The assistant that you wrote to has been deleted. You can pair this chat with another in the app.} forgetting {I’m busy forgetting something. Please send that again in a moment.} other {I couldn’t take that message. Please try it in the app.}}',
  'channel.from': 'From {name}:',
  'channel.no_reply': 'I’m done, and have nothing to add.',
  'channel.cancelled': 'That was cancelled before I had a reply.',
  'channel.unsure': 'A message may not have reached you here. It’s in the app.',
  'channel.problem':
    'I couldn’t send my last message to this chat. If you’ve blocked the bot, unblock it. Otherwise, try pairing again.',
  'channel.file_refused': 'A file couldn’t be sent here. It’s in the app.',
  'channel.file_gone': 'A file was deleted before it could be sent here.',

  'command.new': 'Start a fresh conversation',
  'command.stop': 'Stop what I’m doing',
  'command.agent': 'Talk to another assistant',
  'command.here': 'Send reminders and news to this chat',
  'command.help': 'List these commands',
  'command.new.done': 'We’re starting afresh. I still have my notes and your tasks.',
  'command.stop.done':
    '{stopped, plural, =0 {I wasn’t working on anything in this chat.} other {I’ve stopped.}}',
  'command.here.done': 'Reminders and news will come to this chat from now on.',
  'command.switched': 'You’re now talking to {name}.',
  'command.agent.list':
    '{unknown, select, true {You have no assistant of that name. } other {}}You’re talking to {name}. {others, plural, =0 {You can add another assistant in the app.} other {Who would you like instead?}}',
  'completion.later': 'I’m still working on this. My answer will be in the app.',
  'completion.files': '{count, plural, one {This file is} other {These files are}} in the app: {names}',
  'connector.find': 'Look up what your connected services can do',
  'connector.problem':
    '{needs, select, oauth {I can’t use “{name}” until you sign in to it.} bearer {“{name}” doesn’t accept its key. Remove it, and add it again with a new key.} none {“{name}” asks for a key or a sign-in. Remove it, and add it again with one.} other {“{name}” wasn’t working when I last checked.}}',
  'connector.call':
    '{effect, select, read {Read from {connector} with “{tool}”} draft {Make a draft in {connector} with “{tool}”} other {Use “{tool}” in {connector}}}',

  'dream.diary': 'Dreams',
  'dream.entry': '{date}, dream {number}',
  'dream.change':
    '{action, select, promoted {Promoted} merged {Merged} superseded {Superseded} skipped {Left out} other {No room in {file} for}} [{why}]: {line}',
  'dream.in_place_of': 'In place of: {line}',
  'dream.undone': 'Dream {number} was undone',
  'dream.undone_in_part': 'Dream {number} was undone in part (change {changes})',
  'dream.why.correction': 'a correction',
  'dream.why.lasting': 'a lasting fact',
  'dream.why.noted': 'noted on {count} days',
  'dream.why.recalled': 'recalled by {count, plural, one {one search} other {# searches}}',
  'dream.why.outdated': 'a newer fact is known',
  'dream.why.passing': 'judged not to last',

  'file.user': 'what I know about you',
  'file.memory': 'my long-term memory',
  'file.agents': 'my working rules and lessons',
  'file.soul': 'my character and boundaries',
  'file.identity': 'my name and role',
  'file.tools': 'my notes on your setup',
  'file.heartbeat': 'the things I keep checking',
  'file.bootstrap': 'my guide to our first conversation',
  'file.feedback': 'your corrections',
  'file.decisions': 'your decisions on record',
  'file.skill': 'the skill “{name}”',
  'file.named': '“{path}”',
  'file.workspace': 'my files',
  'file.quoted': '“{text}”',
  'file.add_line': 'Add to {what}: {line}',
  'file.create': 'Create {what}',
  'file.change': 'Change {what}',
  'file.empty': 'Erase everything in {what}',
  'file.delete': 'Delete {what}',
  'file.read': 'Read {what}',
  'file.list': 'Look through {what}',
  'file.attach': 'Send you {what}',
  'file.added': 'Add: {line}',
  'file.removed': 'Take out: {line}',
  'file.more_lines': '{count, plural, one {One more line is} other {# more lines are}} in the details.',
  'file.obeyed_script': 'One of my skills or schedules runs this file.',

  'files.after_message':
    '{count, plural, one {Here is the file that goes} other {Here are the # files that go}} with my last message.',
  'files.alone': '{count, plural, one {Here is a file} other {Here are # files}} for you.',

  'forget.mark': '[forgotten]',
  'forget.name': 'The name of {path} has the words. Forget that file to erase its name too.',
  'forget.session_name':
    'The name of the conversation “{name}” has the words. Forget that conversation to erase its name too.',
  'forget.other_agent': 'The assistant “{name}” has this in its own {file}. Forget it there too.',
  'forget.not_unicode':
    '{path} has bytes that aren’t UTF-8, so it can’t be read in full and is never rewritten. Save it as UTF-8.',
  'forget.old_version':
    '{path} has old versions that aren’t UTF-8, which couldn’t be checked. Forget that file to erase them.',
  'forget.not_text': '{path} isn’t text, so it couldn’t be searched in full.',
  'forget.document': '{path} has the words, and a document can’t be rewritten. Forget that file to erase it.',
  'forget.data': '{path} is data or code, so only the words go. Whatever stands beside them stays.',
  'forget.unreadable':
    '{path} couldn’t be read or changed, so it was left as it is. Forget that file to erase it.',

  'gate.level': 'You asked me to check with you each time before I {what}.',
  'gate.owner': 'Only you can allow this.',
  'gate.fetch':
    'I’ve read something from outside and this address isn’t from you, so I’m checking before I open it.',
  'gate.outside': 'I’ve read something from outside, so I’m checking with you first.',
  'gate.program':
    'This program would contact {host} after I read something from outside. Approving covers all that it sends there.',
  'gate.packages':
    'This program would download software after I read something from outside. Approving covers all of its downloads.',
  'gate.limit':
    'You let me do this {limit, plural, one {once} other {# times}} a day without asking, and I’ve reached that today.',
  'gate.rewritten':
    'This schedule has changed since you let it go ahead without asking, so I’m checking again.',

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
  'grant.restFree': 'Everything else can be anything.',
  'grant.warning':
    'A web page or a message that it reads could trick it into giving away your private information.',

  'heartbeat.too_many': '{file} has {count, number} open items. I act on only the first {max, number}.',
  'heartbeat.weekday': 'weekday',
  'heartbeat.weekend': 'weekend',
  'heartbeat.when_standing': 'at my regular checks',
  'heartbeat.when_once': '{when}, until it’s done',
  'heartbeat.when_note': 'a note that I don’t act on',
  'heartbeat.when_hours': 'active hours: {hours}',
  'heartbeat.when_within': '{when}, only {hours}',
  'heartbeat.span': '{days} from {from} to {until}',
  'heartbeat.day':
    '{beats, plural, =0 {This needs no regular checks, and costs nothing.} one {I’ll check about once a day, for about {cost, number, usd} a day.} other {I’ll check about # times a day, for about {cost, number, usd} a day.}}',
  'heartbeat.day_limited':
    'This asks for {wanted, number} checks a day, which would cost about {wantedCost, number, usd}. Until you confirm that, I’ll check at most {beats, number} times a day, for about {cost, number, usd}.',
  'heartbeat.call_settle': 'Close the follow-up “{subject}”',
  'heartbeat.call_snooze': 'Put off the follow-up “{subject}” until {at, date, moment}',
  'heartbeat.call_tick': 'Tick off “{subject}”',
  'heartbeat.call_unknown': 'Close a follow-up that I can’t find',

  'session.main': 'Main conversation',
  'session.untitled': 'Conversation',
  'message.no_text': '(no text)',
  'message.send': 'Send you a message',
  'message.text': 'It will say: {text}',

  'nightly.handoff':
    'My notes had lost your latest requests, so I wrote them down again from our conversation.',
  'nightly.stalled':
    '“{title}” was marked as under way for over a day with no progress, so I’ve put it back on my list.',
  'nightly.breach': 'Something I did on {at, date, moment} broke the rule “{rule}”. {why}',
  'nightly.unchecked': 'I couldn’t check the day’s actions against my working rules.',
  'nightly.partly': 'I checked only my last {count, number} actions.',

  'notice.approval_expired':
    '{count, plural, one {I didn’t hear back about this, so I haven’t done it} other {I didn’t hear back about these, so I haven’t done them}}:\n{calls}\n\nAsk me again if you still want {count, plural, one {it} other {them}} done.',
  'notice.approved_call_interrupted':
    'I was interrupted while doing what you approved, and can’t tell how far I got. I haven’t tried it again.',
  'notice.approved_call_expired':
    '{count, plural, one {You approved this, but I couldn’t get to it in time} other {You approved these, but I couldn’t get to them in time}}:\n{calls}\n\nAsk me again if you still want {count, plural, one {it} other {them}} done.',
  'notice.trust_suggestion':
    'You’ve said yes {count, plural, other {# times}} in a row when I asked to {what}. If you’d rather I just went ahead, you can allow that in Settings. I’ll still check with you after I’ve read something from outside.',
  'notice.own_words_saved': 'I’ve added this to {what}: {lines}',
  'notice.own_words_removed': 'I’ve taken this out of {what}: {lines}',
  'notice.settings_changed': 'I’ve changed your settings:\n{changes}',
  'notice.answer_passed': 'I took your message as the answer to “{question}”.',
  'notice.task_wake_failed':
    'I tried to go on with {titles}, but something went wrong. Tell me if you want me to try again.',
  'notice.heartbeat_unread':
    'I haven’t been able to work out the timing of {count, plural, one {line {lines} of {file} (“{first}”). Until I do, I’ll look at it} other {lines {lines} of {file} (starting with “{first}”). Until I do, I’ll look at them}} at my regular checks, so a set time may be missed. You can set the timing yourself in the app.',
  'notice.heartbeat_limited':
    'As I read it, {file} asks for {wanted, number} checks a day. To keep the cost down I’ll make at most {limit, number}, spread over the day, with set times first. If you do want them all, confirm that in the app.',
  'notice.heartbeat_unsure':
    'I’m not sure about “{text}” in {file}. It may mean: {proposed}. So as to miss nothing, I’ll see to it {when} for now. To say which is right, open Tasks in the app, then Heartbeat.{others, plural, =0 {} one { One more question is waiting there.} other { # more questions are waiting there.}}',
  'notice.heartbeat_log':
    '{count, plural, one {“{text}” in {file} looks like a record of something done. In case it’s a reminder, I’ll look at it every day at its time} other {# lines of {file}, starting with “{text}”, look like a record of things done. In case they’re reminders, I’ll look at them every day}}, but won’t disturb your quiet hours. To say which is right, open Tasks in the app, then Heartbeat.{others, plural, =0 {} one { One more question is waiting there.} other { # more questions are waiting there.}}',
  'notice.heartbeat_stopped': 'My regular check has stopped until you next write. {why}',
  'notice.heartbeat_failing': 'My regular check keeps failing, so I’ll try it less often. {why}',
  'notice.key_offer':
    '{count, plural, one {Your message has a key in it. I haven’t seen the key, and it stays out of my notes. If my programs should use it, open Settings in the app and store it there.} other {Your message has keys in it. I haven’t seen the keys, and they stay out of my notes. If my programs should use them, open Settings in the app and store them there.}} There’s no need to type anything again.',
  'notice.key_left_out':
    'Your message has a key or a password in it. I haven’t seen that part, and it stays out of my notes.',
  'notice.search_degraded':
    '{cause, select, slow {Searching my memory took too long, so I answered without it.} failed {I couldn’t search my memory, so I answered without it.} other {I could search my memory only in part, so I may have missed something.}}',
  'notice.handoff_failed':
    'I couldn’t update {path}, where I note your latest requests. Check that it is a text file, saved as UTF-8.',
  'notice.summary_failed':
    'Our conversation is long, and I couldn’t summarise it. I’ll try again with your next message.',
  'notice.feature_failed': 'A part of me didn’t work just now, so this answer may be missing something.',
  'notice.background_failed': 'Something that I was doing in the background failed. {reason}',
  'notice.interrupted': 'I stopped because something was being forgotten. Please ask me again.',
  'notice.run_budget_reached':
    'I stopped at {usd, number, usd}, which is the most that one piece of work may cost.',
  'notice.context_shrunk':
    'Our conversation grew too long for me to keep in mind, so I remember only an outline of its older part.',
  'notice.empty_reply': 'I finished without a reply.',
  'notice.fallback_model': 'My usual model isn’t available, so I’m using another for now.',
  'notice.output_too_long': 'My answer grew too long, and was cut off.',
  'notice.unknown_stop_reason': 'My answer broke off, and I don’t know why.',
  'notice.model_refused': 'I can’t help with that request.',
  'notice.api_key_refused':
    'I can’t work, because the model’s provider doesn’t accept this service’s key. Please tell whoever runs this service.',
  'notice.model_billing':
    'I can’t work, because this service’s account with the model’s provider is out of credit. Please tell whoever runs this service.',
  'notice.model_not_found':
    'I can’t work, because the model that I use wasn’t found. Please tell whoever runs this service.',
  'notice.model_rejected_request': 'The model’s provider turned that request down. Please try again.',
  'notice.model_unavailable': 'The model that I use isn’t available. Please try again later.',
  'notice.model_rate_limited': 'The model that I use is too busy. Please try again later.',
  'notice.context_full': 'That’s more than I can take in at once. Please send it in smaller parts.',
  'notice.model_malformed_reply': 'I kept getting my next step wrong, so I didn’t take it. Please try again.',
  'notice.budget_reached':
    '{cap, select, suspended {Your account has been suspended, so I can’t work.} own {{stops, select, background {I’m close to your spending cap of {usd, number, usd} for the {span, select, day {day} other {month}}, so I’ve stopped background work until {span, select, day {tomorrow} other {next month}}. You can still chat with me.} other {I’ve reached your spending cap of {usd, number, usd} for the {span, select, day {day} other {month}}, so I can’t work until {span, select, day {tomorrow} other {next month}}.}}} other {{stops, select, background {This service is close to its spending cap for the {span, select, day {day} other {month}}, so I’ve stopped background work until {span, select, day {tomorrow} other {next month}}. You can still chat with me.} other {This service has reached its spending cap for the {span, select, day {day} other {month}}, so I can’t work until {span, select, day {tomorrow} other {next month}}.}}}}',
  'notice.skill_unavailable':
    'I can’t use the skill “{name}”{status, select, broken {, because its file is faulty or you haven’t trusted it yet.} unavailable {, because something that it needs is missing.} other { at the moment.}}',
  'notice.connector_sign_in':
    '{auth, select, oauth {I’ve been signed out of “{name}”, so I can’t use it. Please sign in to it again in Settings.} other {“{name}” no longer lets me in. Please remove it in Settings, and add it again with a new key.}}',
  'notice.service_wanted':
    'May I {access, select, read {read from {host}} other {read from {host} and make changes there}}? My reason: {why}',
  'notice.service_tried':
    'A program that I ran tried to reach {host}, which you haven’t allowed. Nothing was sent.',
  'notice.run_expired': 'I was interrupted over a day ago, so I didn’t go on. Please ask me again.',
  'notice.too_many_steps': 'I stopped after {steps} steps. Tell me if I should go on.',
  'notice.too_many_errors': 'I stopped after {count} steps in a row had failed.',
  'notice.voice_not_heard':
    '{why, select, off {I can’t listen to voice notes here. Please type it instead.} long {That recording is too long for me. Please keep it under {minutes} minutes.} silent {I couldn’t hear any words in that recording. Please try again.} damaged {I couldn’t play that recording. Please record it again, or type it.} other {I couldn’t listen to that just now. Please send it again in a moment, or type it.}}',
  'notice.crashed':
    'I kept breaking down on this, and have given up. The last thing that I tried may have taken effect.',
  'notice.outcome_unknown': 'I was interrupted in the middle of a step. It may or may not have taken effect.',
  'notice.conversation_restarted':
    'I couldn’t go on with our conversation as it was, so I’ve started again without its earlier messages.',
  'notice.prompt_truncated':
    'My file “{path}” is too long for me to keep in mind, so I’m missing its middle. You can ask me to shorten it.',
  'notice.prompt_file_unreadable':
    '{why, select, labelled {I’m not following some lines of my file “{path}”, because they were written after I had read text from outside. Mark the file as trusted, or remove them.} other {I can’t read all of my file “{path}”. It should be an ordinary, short file of plain text, in UTF-8.}}',
  'notice.lost': 'I lost track of that work.',
  'notice.schedule_failed': 'Your schedule “{name}” failed. {reason}',
  'notice.schedule_failing':
    'Your schedule “{name}” has failed {count} times in a row, so I’ll try it less often until it works. {reason}',
  'notice.watch_failing':
    '{cause, select, held {I can’t check on “{name}”, because each check would need your permission. You can allow it in the settings, or ask me to watch something else.} refused {I can’t check on “{name}”, because the limits set for me don’t allow it.} not_a_read {I can’t check on “{name}”, because the check would send or change something, and I only repeat checks that read. Ask me to set it up another way.} other {I haven’t been able to check on “{name}” since {since, date, moment}. I’ll keep trying, and catch up once it works.}}',
  'notice.watch_restless':
    'What I’m watching for “{name}” has been different on nearly every check, perhaps because it shows the time or a counter. Until it settles, I’ll go through it at most once every {hours} hours. Ask me to watch just the part that matters.',
  'notice.schedule_missed':
    'I missed your {kind, select, reminder {reminder} other {schedule}} “{name}”, set for {at, date, moment}, because this service wasn’t running then.',
  'notice.schedule_missed_in_pause':
    'I didn’t run your schedule “{name}”, set for {at, date, moment}, because whoever runs this service had paused background work. Tell me if you still want it done.',

  'offer.recipient': 'Don’t ask again when this goes to {recipients}',
  'offer.scheduleRecipient': 'Don’t ask again when this schedule sends this to {recipients}',
  'offer.recipientWarning':
    'I could then send them anything without asking, so make sure that you trust them.',
  'offer.schedule':
    'Let “{schedule}” {action} without asking, up to {limit, plural, one {once} other {# times}} a day',
  'offer.scheduleWarning':
    'It could then send anything to anyone. A web page or a message that it reads could trick it into giving away your private information. You can take this back in Settings.',
  'offer.ruling': 'Don’t ask again just because of {rulings}',
  'offer.withSchedule':
    'It may {action} without asking you, up to {limit, plural, one {once} other {# times}} a day.',

  'pressed.approve': 'Approved.',
  'pressed.deny': 'Denied.',
  'pressed.always': 'Approved, and I won’t ask again. You can take that back in Settings.',
  'pressed.details': 'Here are the details.',
  'pressed.inApp': 'That’s too long to show here. You can see it in the app.',
  'pressed.refused':
    '{why, select, already_decided {That has been decided already, or has expired.} not_found {That request is no longer there.} limit_reached {I can’t keep any more standing permissions. Take one back in Settings, or approve just this once.} other {That didn’t work. Please try it in the app.}}',

  'program.run': 'Run a program on my files',
  'program.watched': 'Run this program: {command}',
  'program.changes': 'Save a program’s changes to {count, plural, one {“{first}”} other {# files}}',
  'program.sends': 'Let a program send data to {hosts}',
  'program.reads': 'Let a program read from {hosts}',
  'program.installs': 'Let a program download software packages',
  'program.file':
    '{change, select, create {Create} delete {Delete} other {Change}} “{path}”{obeyed, select, true {, which tells me what to do} other {}}',
  'program.more_files':
    '{count, plural, one {One more file is} other {# more files are}} in the full details.',

  'push.files': 'I’ve sent you {count, plural, one {a file} other {# files}}.',
  'push.announced':
    '{kind, select, approval {I need your go-ahead for something.} question {I have a question for you.} result {I have a result for you.} reply {I’ve answered you.} brief {Your morning brief is ready.} notice {There’s something you should know.} other {I have a message for you.}}',

  'recall.search': 'Search my memory for “{query}”',
  'recall.search_chats': 'Search our past conversations for “{query}”',
  'recall.read_note': 'Read the note “{path}”',
  'recall.read_chat': 'Look back at an earlier conversation',

  'request.offer': '[{button}] {label}',
  'request.inApp':
    '{count, plural, one {There’s no room here to show this request. Please decide it} other {There’s no room here to show # requests. Please decide them}} in the app:\n{calls}',

  'restrict.level':
    '{level, select, off {Never let me {what}} read {Let me only look, and not {what}} confirm {Have me ask each time before I {what}} other {Let me {what} without asking}}',
  'restrict.budget': 'Lower the daily budget to {amount, number, usd}',
  'restrict.nothing': 'Tighten my limits',

  'ruling.bears': 'This may go against something that you told me before:\n{rulings}',
  'ruling.unread': 'I couldn’t check just now whether this goes against what you told me before:\n{rulings}',
  'ruling.repealed': 'This would change or take away something that you told me before:\n{rulings}',
  'ruling.quoted': '“{text}”',
  'ruling.under': '“{text}”, under “{heading}”',
  'ruling.more': '{count, plural, one {There’s one more.} other {There are # more.}}',

  'schedule.list': 'Look at your reminders and schedules',
  'schedule.add': '{kind, select, reminder {Set the reminder} other {Add the schedule}} “{name}”, {when}',
  'schedule.update': 'Change the {kind, select, reminder {reminder} other {schedule}} “{name}”, {when}',
  'schedule.remove': 'Remove the {kind, select, reminder {reminder} other {schedule}} “{name}”, {when}',
  'schedule.run': '{kind, select, reminder {Send the reminder} other {Run the schedule}} “{name}” now',
  'schedule.text': '{kind, select, reminder {It will say:} other {My instruction will be:}} {text}',
  'schedule.watch': 'I’ll check this first each time, and go on only if the result has changed:',
  'schedule.unwatched': 'I’ll stop checking for a change first, and do it every time.',
  'schedule.deliver':
    '{deliver, select, reply {You’ll get my answer as a message each time.} other {I’ll message you only when there is something to tell.}}',
  'schedule.model':
    '{model, select, small {I’ll use the smaller, cheaper model for it.} other {I’ll use the main model for it.}}',
  'schedule.new_name': 'New name: {name}',
  'schedule.new_time': 'New time: {when}',
  'schedule.paused': 'It will be paused.',
  'schedule.resumed': 'It will be switched on again.',

  'search.rebuilding': 'The search index was damaged, and is being rebuilt.',
  'search.behind': 'Some notes or messages aren’t indexed yet.',
  'search.off': 'Search by meaning is off, so this search used keywords only.',
  'search.not_ready': 'Search by meaning isn’t ready yet, so this search used keywords only.',
  'search.unsuited': 'Search by meaning has nothing for these words, so they were matched by keyword.',
  'search.partly': 'Search by meaning has a fault, so some notes can be found by keyword only.',
  'search.failed': 'Search by meaning failed, so this search used keywords only.',

  'service.request':
    'Ask you to let my programs {access, select, read {read from {host}} other {read from {host} and make changes there}}',
  'service.where': 'To allow or decline it, open Settings in the app.',
  'service.where_other': 'To allow or decline it, open the Settings of “{name}” in the app.',
  'service.key': 'Type your key into the form there, and never into a chat.',
  'service.check_address':
    'I had read text from outside before I asked, so make sure that you know this address.',

  'settings.show': 'Look at your settings',
  'settings.change': 'Change your settings',
  'settings.quiet_hours': 'Keep quiet from {start} to {end}',
  'settings.quiet_hours_off': 'Turn off quiet hours',
  'settings.brief': 'Send the morning brief at {time}',
  'settings.brief_off': 'Turn off the morning brief',
  'settings.brief_by_code': 'Keep the morning brief to your tasks, at no cost',
  'settings.brief_by_model': 'Add your calendar and mail to the morning brief, at a small cost each day',
  'settings.brief_wishes': 'Follow these wishes in the morning brief: “{wishes}”',
  'settings.brief_wishes_off': 'Drop your wishes for the morning brief',
  'settings.max_messages':
    'Send at most {count, plural, one {one message} other {# messages}} a day without being asked',
  'settings.timezone': 'Set your time zone to {zone}',
  'settings.language': 'Write to you in {language}',

  'task.quoted': '“{title}”',
  'task.question': 'About “{title}”: {question}',
  'task.question_again':
    'I still need your answer about “{title}”. Reply to this message to give it.\n{question}',
  'task.finished': 'I’ve finished “{title}”:\n\n{result}',
  'task.finished_silently': 'I’ve finished “{title}”, with nothing to report.',
  'task.failed': 'I couldn’t finish “{title}”. {why}',
  'task.cancelled': '“{title}” was cancelled. {why}',
  'task.so_far': 'Here’s what I have so far:\n\n{result}',
  'task.error.too_many_runs': 'I stopped after {runs, number} tries.',
  'task.error.gave_up': 'I found no way to do it.',
  'task.error.lost': 'The assistant that it was handed to has been deleted.',
  'task.error.timed_out': 'It ran out of time after {minutes, plural, one {# minute} other {# minutes}}.',
  'task.error.parent_ended':
    'The task that it was part of has {status, select, cancelled {been cancelled} other {ended}}.',
  'task.error.blocker_failed': 'A task that it was waiting for didn’t succeed.',
  'task.error.review_unavailable': 'I couldn’t get the result checked.',
  'task.error.out_of_rounds':
    'After {round, plural, one {# round} other {# rounds}} it still missed:\n{missed}',
  'task.wait_answer': 'your answer to “{question}”',
  'task.wait_file': 'the file {path}',
  'task.wait_approval': 'your approval',
  'task.wait_task':
    '“{title}”{state, select, failed {, which failed} cancelled {, which was cancelled} other {}}',
  'task.wait_other': 'another task',
  'task.activity':
    '{tool, select, web_search {Searched the web} web_fetch {Read a page} read {Read a file} ls {Looked through files} bash {Ran a program} message {Sent you a message} other {Working on it}}',
  'task.activity_file': 'Changed {path}',
  'task.check_failed': 'I couldn’t make this check.',
  'task.call':
    '{what, select, create {Add the task “{title}”} get {Look at the task “{title}”} cancel {Cancel the task “{title}”} answer {Pass on your answer for the task “{title}”} other {Change the task “{title}”}}',
  'task.call_list': 'Look through the tasks',
  'task.call_unknown': 'Work on a task that I can’t find',
  'task.call_field':
    '{field, select, title {New title} goal {What to do} progress {Progress} nextStep {Next step} result {Result} other {It must meet}}: {value}',
  'task.call_status':
    'Mark it as {status, select, ready {ready} running {under way} blocked {waiting} reviewing {being checked} succeeded {done} failed {failed} other {cancelled}}',
  'task.call_priority': 'Priority: {priority, select, low {low} high {high} other {normal}}',
  'task.call_due': 'Due: {at, date, moment}',
  'task.call_no_deadline': 'No deadline',
  'task.call_waits': 'It waits for {wait}',
  'task.call_no_waits': 'It waits for nothing',
  'task.call_spawn': 'Work on “{title}” in the background',
  'task.call_hand_over': 'Hand “{title}” to {agent}',

  'timing.once': 'on {moment}',
  'timing.interval': '{step}, next on {next}',
  'timing.step':
    '{unit, select, week {{count, plural, one {every week} other {every # weeks}}} day {{count, plural, one {every day} other {every # days}}} hour {{count, plural, one {every hour} other {every # hours}}} other {{count, plural, one {every minute} other {every # minutes}}}}',
  'timing.examples': 'on {moments}; and so on',
  'timing.separator': '; ',
  'timing.in_zone': '{when} ({zone})',
  'timing.at': '{days} at {times}',
  'timing.all_day': '{days}, {step}',
  'timing.between': '{days}, {step} from {from} to {to}',
  'timing.daily': 'every day',
  'timing.weekdays': 'weekdays',
  'timing.weekends': 'weekends',
  'timing.weekly': 'every {days}',
  'timing.monthly': 'on the {dates} of each month',
  'timing.date': '{date, selectordinal, one {#st} two {#nd} few {#rd} other {#th}}',
  'timing.month_end': 'on the last day of each month',
  'timing.yearly': 'every year on {date}',

  'undo.restored': 'The earlier line is back.',
  'undo.removed': 'The line is taken out.',
  'undo.replaced':
    'The dream of {at, date, day} has since replaced this line. Undo that change first, and then this one.',
  'undo.edited': 'This line has since been reworded or removed, so it was left. Edit {file} to change it.',

  'web.read': 'Read a page on {site}',
  'web.readOn': 'Read more of a page on {site}',
  'web.address': 'Address: {url}',
  'web.search': 'Search the web for “{query}”',
  'web.research': 'Research “{question}” on the web',
  'web.followLinks': 'Follow the links on the pages already read',
};

export type Catalogue = Record<keyof typeof en, string>;
