/** Each acknowledged message is there once and in order, and has one answer or a failure with a cause. */
export function* checkMessages(diary, { sessions, runs }) {
  for (const session of new Set([...Object.keys(sessions), ...diary.messages.map((one) => one.session)])) {
    const history = (sessions[session] ?? []).filter(({ unasked }) => !unasked);
    const [asked, answers] = ['user', 'assistant'].map((role) => history.filter((one) => one.role === role));
    const sent = diary.messages.filter(
      (one) => one.session === session && (one.runId || asked.some(({ text }) => text === one.text)),
    );
    if (!holdsInOrder(asked, sent)) {
      yield `${session} does not hold what was sent, once and in order`;
      continue;
    }
    const ended = asked.map(({ runId }) => runs[runId]);
    for (const message of sent)
      yield* checkRun(diary, message, ended[asked.findIndex(({ text }) => text === message.text)], answers);
    const replies = ended.filter(({ reply, joined }) => reply && !joined).map(({ reply }) => reply);
    if (answers.map(({ text }) => text).join() !== replies.join())
      yield `${session} does not hold each reply once and in order`;
    const times = ended.map(({ endedAt }) => endedAt);
    if (times.join() !== times.toSorted().join()) yield `the runs of ${session} ended out of order`;
  }
}

/** A chat's message is acknowledged before it enters the conversation, so one from the app may overtake it. */
function holdsInOrder(asked, sent) {
  const fromChat = new Set(sent.filter(({ via }) => via).map(({ text }) => text));
  const byRoute = (list) =>
    list.map(({ text }) => text).toSorted((a, b) => Number(fromChat.has(a)) - Number(fromChat.has(b)));
  return byRoute(asked).join() === byRoute(sent).join();
}

function* checkRun({ habit, refused }, { tag, runId }, { id, status, reply, error }, answers) {
  const isNamedIn = (text) => text.split(/[ .]/).includes(tag);
  if (runId && runId !== id) yield `${tag} has another run than was acknowledged`;
  if (answers.filter(({ text }) => isNamedIn(text)).length > 1) yield `${tag} was answered twice`;
  if (status === 'succeeded') {
    if (!isNamedIn(reply)) yield `${tag} has a reply that is not to it: ${reply}`;
  } else if (status !== 'failed') yield `${tag} is ${status}`;
  else if (error.code === 'budget_reached' ? habit !== 'thrifty' : !refused.includes(tag))
    yield `${tag} failed for no cause: ${error.code}`;
}
